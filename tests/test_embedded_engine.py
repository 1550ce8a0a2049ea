"""Fetching, converting and running a model, with a tiny one of random weights."""

import json
import struct
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import psutil
import pytest
from gguf.vocab import bytes_to_unicode

from sql_market_agent import Assistant
from sql_market_agent.agents.small import weights
from sql_market_agent.errors import InputError, ServiceError

WIDTH = 64
COIN = 'root ::= ("heads" | "tails") "\\n"'


def tiny_model(folder, family="llama"):
    tokens = [*bytes_to_unicode().values(), "ab"]
    shapes = {"model.embed_tokens.weight": (len(tokens) + 1, WIDTH), "model.norm.weight": (WIDTH,)}
    parts = ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj"]
    shapes |= {
        f"model.layers.0.{part}.weight": (WIDTH, WIDTH)
        for part in [*parts, "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"]
    }
    shapes |= {f"model.layers.0.{part}_layernorm.weight": (WIDTH,) for part in ("input", "post_attention")}
    if family == "qwen2":
        shapes |= {f"model.layers.0.{part}.bias": (WIDTH,) for part in parts[:3]}
    if family == "qwen3":
        shapes |= {f"model.layers.0.self_attn.{part}_norm.weight": (WIDTH // 2,) for part in "qk"}
    header, data = {}, b""
    for name, shape in shapes.items():
        values = np.random.default_rng(len(data)).normal(0, 0.1, shape).astype(np.float16).tobytes()
        header[name] = {"dtype": "F16", "shape": shape, "data_offsets": [len(data), len(data) + len(values)]}
        data += values
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(
        struct.pack("<Q", len(json.dumps(header))) + json.dumps(header).encode() + data
    )
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1, "vocab_size": len(tokens) + 1}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 2, "max_position_embeddings": 2048}
    config = {"model_type": family, "rope_theta": 1e4, "rms_norm_eps": 1e-5, "eos_token_id": len(tokens), **sizes}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = {
        "model": {"vocab": {token: id for id, token in enumerate(tokens)}, "merges": ["a b"]},
        "added_tokens": [{"id": len(tokens), "content": "<|endoftext|>", "special": True}],
        "pre_tokenizer": {
            "pretokenizers": [{"type": "Digits" if family == "llama" else "Split"}, {"type": "ByteLevel"}]
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(weights, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("MARKET_AGENT_MODEL_THREADS", "1")
    return tmp_path / "cache" / "models"


def models(name):
    return Assistant(model=f"local:{name}").models


@pytest.mark.parametrize("family", ["llama", "smollm3", "qwen2", "qwen3"])
def test_a_folder_is_converted_once_and_held_to_its_grammar(tmp_path, cache, family):
    folder = tiny_model(tmp_path / "tiny", family)
    assert "at the first question" in models(folder).status()
    with ThreadPoolExecutor(4) as pool:
        engines = list(pool.map(lambda _: models(folder).engine(lambda _: None), range(4)))
        said = set(pool.map(lambda engine: engine.complete("Call it:", COIN).text, engines))
    assert len(set(engines)) == 1
    assert said in ({"heads"}, {"tails"})
    assert len(list(cache.rglob("*.gguf"))) == 1
    assert "is loaded" in models(folder).status()
    with pytest.raises(ServiceError, match="fewer words"):
        engines[0].complete("x" * 5000, COIN)


def test_too_little_memory_is_said_before_loading_and_can_be_retried(tmp_path, monkeypatch):
    folder = tiny_model(tmp_path / "tiny")
    with monkeypatch.context() as scarce:
        scarce.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=3 * 10**8))
        assert "needs 1.0 GB of memory, and 0.3 GB is free" in Assistant(model=f"local:{folder}").ask("hello").error
    assert models(folder).engine(lambda _: None).complete("Call it:", COIN).output_tokens


def test_what_cannot_be_run_gets_a_plain_reason_and_leaves_nothing(tmp_path, cache):
    with pytest.raises(InputError, match="name a GGUF file"):
        models(tiny_model(tmp_path / "other", "mamba")).warm()
    (tiny_model(tmp_path / "cut") / "model.safetensors").write_bytes(b"\xff" * 20)
    with pytest.raises(InputError, match="can't be read as a model"):
        models(tmp_path / "cut").warm()
    assert not list(cache.iterdir())
    (tmp_path / "junk.gguf").write_text("junk")
    with pytest.raises(ServiceError, match="can't load"):
        models(tmp_path / "junk.gguf").warm()


@pytest.mark.parametrize("size", [100, None])
def test_one_quantisation_of_a_hub_repository_is_downloaded_with_progress(monkeypatch, size):
    names = [
        "m-f16.gguf",
        "mmproj-Q4_K_M.gguf",
        "m-Q4_K_M-00002-of-00002.gguf",
        "m-Q4_K_M-00001-of-00002.gguf",
        "README.md",
    ]
    listed = SimpleNamespace(siblings=[SimpleNamespace(rfilename=name, size=size) for name in names])

    def download(_, allow_patterns, local_dir, tqdm_class):
        with tqdm_class(unit="B", total=200) as bar:
            for name in allow_patterns:
                (local_dir / name).touch()
                bar.update(100)
        return str(local_dir)

    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", lambda *_, **__: listed)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    events = []
    first = weights.fetch_weights("maker/big-GGUF", events.append)
    assert sorted(file.name for file in first.parent.iterdir()) == [names[3], names[2]]
    assert first == weights.stored_weights("maker/big-GGUF") == first.with_name(names[3])
    assert {event.done for event in events} == {None, 0.5, 1}
