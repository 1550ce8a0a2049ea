"""Sentence embeddings from a small model that runs here, and is downloaded once."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.errors import ServiceError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
MOST_TOKENS = 192

_loading = threading.Lock()


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each text, so that a dot product is a likeness. `ServiceError` if there is no model."""
    return np.array([_vector(text) for text in texts], np.float32).reshape(-1, DIMENSIONS)


def is_common_word(word: str) -> bool:
    """Whether it is among the 20,000 or so English words that the model has a token of its own for."""
    with _loading:
        tokenizer, _ = _model()
    return len(tokenizer.encode(word).ids) == 3  # with the marks of the start and the end


# One text at a time: a quantized model's output would depend on what else is in a batch.
@lru_cache(maxsize=20_000)
def _vector(text: str) -> NDArray[np.float32]:
    with _loading:
        tokenizer, session = _model()
    ids = np.array([tokenizer.encode(text).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean: NDArray[np.float32] = session.run(None, inputs)[0][0].mean(axis=0)
    mean /= np.linalg.norm(mean)
    return mean


@cache
def _model() -> tuple[CompiledTokenizer, InferenceSession]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leave idle cores to other work
    weights = _file("onnx/model_quantized.onnx")
    return tokenizer.compile(), onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def _file(name: str) -> str:
    import httpx2
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if isinstance(path := try_to_load_from_cache(MODEL, name), str):
        return path
    try:
        get_hf_file_metadata(hf_hub_url(MODEL, name), timeout=5)  # offline, this fails at once; a download retries
        return hf_hub_download(MODEL, name)
    except (OSError, httpx2.HTTPError) as error:
        raise ServiceError(f"The model {MODEL} can't be downloaded from Hugging Face.") from error
