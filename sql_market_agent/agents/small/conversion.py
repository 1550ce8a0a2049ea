"""Safetensors weights, as model makers publish them, to the 8-bit GGUF file that llama.cpp runs."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from sql_market_agent.errors import InputError


@dataclass(frozen=True)
class Family:
    architecture: gguf.MODEL_ARCH
    steps: tuple[str, ...]  # the kinds of step in its pre-tokenizer
    splitter: str  # llama.cpp's name for that way of splitting text
    interleaves_rotary: bool


FAMILIES = {
    "llama": Family(gguf.MODEL_ARCH.LLAMA, ("Digits", "ByteLevel"), "smollm", interleaves_rotary=True),
    "smollm3": Family(gguf.MODEL_ARCH.SMOLLM3, ("Split", "ByteLevel"), "llama-bpe", interleaves_rotary=True),
    "qwen2": Family(gguf.MODEL_ARCH.QWEN2, ("Split", "ByteLevel"), "qwen2", interleaves_rotary=False),
    "qwen3": Family(gguf.MODEL_ARCH.QWEN3, ("Split", "ByteLevel"), "qwen2", interleaves_rotary=False),
}


def convert(folder: Path, target: Path, progress: Callable[[float], None]) -> None:
    """One tensor at a time, so that it needs little memory."""
    config = json.loads((folder / "config.json").read_text("utf-8"))
    tokenizer = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    family = _family(config, tokenizer)
    writer = gguf.GGUFWriter(target, config["model_type"])
    _describe(writer, config)
    writer.add_tokenizer_pre(family.splitter)
    _add_vocabulary(writer, tokenizer, config["vocab_size"])
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.add_special_token.setdefault("bos", False)  # or llama.cpp starts SmolLM3's prompts with Llama 3's token
    special.add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    tensors = {
        name: tensor
        for file in sorted(folder.glob("*.safetensors"))
        for key, tensor in SafetensorsLocal(file).tensors.items()
        if (name := names.get_name(key, try_suffixes=(".weight", ".bias")))
    }
    kinds = {name: Kind.F32 if len(tensor.shape) == 1 else Kind.Q8_0 for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, kinds[name])
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), kinds[name])
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, tensor) in enumerate(tensors.items()):
            progress(done / len(tensors))
            writer.write_tensor_data(gguf.quantize(_values(name, tensor, config), kinds[name]))
    finally:
        writer.close()


def _family(config: dict[str, Any], tokenizer: dict[str, Any]) -> Family:
    steps = tuple(step["type"] for step in (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", []))
    family = FAMILIES.get(config.get("model_type", ""))
    if not family or family.steps != steps or config.get("rope_scaling") or "quantization_config" in config:
        raise InputError(
            "Only SmolLM2, SmolLM3, Qwen2 and Qwen3 models can be converted from safetensors. "
            "For any other, name a GGUF file or a hub repository of them."
        )
    return family


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(head)
    writer.add_value_length(head)
    writer.add_rope_dimension_count(head)
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], size: int) -> None:
    tokens = {id: (text, gguf.TokenType.NORMAL) for text, id in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    rows = [tokens.get(id, (f"[PAD{id}]", gguf.TokenType.UNUSED)) for id in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([text for text, _ in rows])
    writer.add_token_types([kind for _, kind in rows])


def _values(name: str, tensor: LocalTensor, config: dict[str, Any]) -> NDArray[np.float32]:
    values = gguf.dequantize(np.asarray(tensor.mmap_bytes()), Kind[tensor.dtype]).reshape(tensor.shape)
    if FAMILIES[config["model_type"]].interleaves_rotary and name.endswith(("attn_q.weight", "attn_k.weight")):
        # The hub keeps each head's two rotary halves apart; llama.cpp interleaves them.
        heads = config["num_attention_heads" if "attn_q" in name else "num_key_value_heads"]
        values = values.reshape(heads, 2, -1, values.shape[-1]).swapaxes(1, 2).reshape(values.shape)
    return values
