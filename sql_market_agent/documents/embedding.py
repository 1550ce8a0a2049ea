"""Sentence embeddings from a small model that runs here, and is downloaded once."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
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

# Gives the vectors of texts by a named method. It is told how to make one, and may keep them for another process.
Shelf = Callable[[str, Sequence[str], Callable[[str], bytes]], list[bytes]]

_METHOD = f"{MODEL}, {MOST_TOKENS} tokens"
_loading = threading.Lock()


def no_shelf(_: str, texts: Sequence[str], make: Callable[[str], bytes]) -> list[bytes]:
    return [*map(make, texts)]


def embed(texts: Sequence[str], shelf: Shelf = no_shelf) -> NDArray[np.float32]:
    """A unit vector for each text, so that a dot product is a likeness. `ServiceError` if there is no model."""
    return _matrix(shelf(_METHOD, texts, _vector))


@lru_cache(maxsize=8)
def embed_together(texts: tuple[str, ...], shelf: Shelf = no_shelf) -> NDArray[np.float32]:
    """As `embed`, and three times as fast for short texts. The model is quantized, so each vector then depends a
    little on the other texts: give it a fixed list, such as a document's words."""
    return _matrix(shelf(f"{_METHOD}, together", [repr(texts)], lambda _: _vectors(texts)))


def is_common_word(word: str) -> bool:
    """Whether it is among the 20,000 or so English words that the model has a token of its own for."""
    return len(_tokens(word)) == 3  # with the marks of the start and the end


@lru_cache(maxsize=20_000)
def _vector(text: str) -> bytes:
    return _vectors([text])


def _vectors(texts: Sequence[str]) -> bytes:
    tokens = [_tokens(text) for text in texts]
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for length in set(map(len, tokens)):
        places = [at for at, ids in enumerate(tokens) if len(ids) == length]
        vectors[places] = _run([tokens[at] for at in places])
    return vectors.tobytes()


def _matrix(vectors: Sequence[bytes]) -> NDArray[np.float32]:
    return np.frombuffer(bytearray().join(vectors), np.float32).reshape(-1, DIMENSIONS)


def _tokens(text: str) -> list[int]:
    with _loading:
        tokenizer, _ = _model()
    return list(tokenizer.encode(text).ids)


def _run(tokens: list[list[int]]) -> NDArray[np.float32]:
    """For texts of one length, which need no padding."""
    _, session = _model()
    ids = np.array(tokens, np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    means: NDArray[np.float32] = session.run(None, inputs)[0].mean(axis=1)
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    return means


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
    """The hub's own look in its cache would import its whole client, which takes longer than loading the model."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{MODEL.replace('/', '--')}")
    with suppress(OSError):
        if (path := folder / "snapshots" / (folder / "refs" / "main").read_text() / name).is_file():
            return str(path)
    return _download(name)


def _download(name: str) -> str:
    import httpx2
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(MODEL, name), timeout=5)  # offline, this fails at once; a download retries
        return hf_hub_download(MODEL, name)
    except (OSError, httpx2.HTTPError) as error:
        raise ServiceError(f"The model {MODEL} can't be downloaded from Hugging Face.") from error
