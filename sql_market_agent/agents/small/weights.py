"""A model's GGUF file: found in a folder or the user's cache, or else downloaded and converted, once."""

import hashlib
import io
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from platformdirs import user_cache_path

from sql_market_agent.errors import InputError, ServiceError
from sql_market_agent.evidence.events import Progress

Report = Callable[[Progress], None]

GB = 10**9
WORKING_BYTES = GB  # what a running model needs beyond its weights
QUANTISATIONS = ("q4_k_m", "q8_0", "q4_0", "")  # of a repository's GGUF files, in order of preference
OTHER_MODELS = (
    "Or choose OpenAI or your own server, in the app's settings or with OPENAI_API_KEY or OPENAI_BASE_URL. "
    "Slash commands need no model."
)


def stored_weights(name: str) -> Path | None:
    """The file to run, if there is one already. `name` is a GGUF file, a folder or a hub id."""
    place = Path(name).expanduser()
    if place.is_file():
        return place
    return min([*place.glob("*.gguf")] or _cache(name).rglob("*.gguf"), default=None)


def fetch_weights(name: str, report: Report) -> Path:
    cache = _cache(name)
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        # Only a finished folder gets its real name, so a run that is cut off leaves no half of a model.
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            draft = Path(scratch) / "model"
            draft.mkdir()
            _fill(draft, name, report)
            if not cache.exists():
                draft.rename(cache)
    except OSError as error:
        raise ServiceError(f"The model can't be stored in {cache.parent}: {error.strerror or error}.") from error
    return min(cache.rglob("*.gguf"))


def check_within_reach(name: str) -> None:
    """Raises the reason if the model is not on this machine and can't be downloaded."""
    from huggingface_hub import HfApi

    if not stored_weights(name) and not Path(name).expanduser().is_dir():
        with _on_the_hub(name):
            HfApi().model_info(name)


def check_memory(weight_bytes: float) -> None:
    needed, free = weight_bytes + WORKING_BYTES, psutil.virtual_memory().available
    if free < needed:
        raise ServiceError(
            f"The embedded model needs {needed / GB:.1f} GB of memory, and {free / GB:.1f} GB is free. "
            f"Close other programs. {OTHER_MODELS}"
        )


def _cache(name: str) -> Path:
    place = Path(name).expanduser()
    if place.is_dir():
        name = f"{place.resolve().name}-{hashlib.sha256(bytes(place.resolve())).hexdigest()[:8]}"
    return user_cache_path("sql-market-agent") / "models" / re.sub(r"^\W+|[^\w.-]+", "--", name)


def _fill(draft: Path, name: str, report: Report) -> None:
    import gguf

    from sql_market_agent.agents.small.conversion import convert

    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _download(name, draft, report)
    if folder == draft:
        return
    if not any(folder.glob("*.safetensors")):
        raise InputError(f"{name} holds no GGUF or safetensors weights. Check MARKET_AGENT_MODEL.")
    try:
        convert(folder, draft / "model.gguf", lambda done: report(Progress("Preparing the model, once", done)))
    except (FileNotFoundError, KeyError, ValueError, gguf.QuantError) as error:
        raise InputError(f"{name} can't be read as a model ({type(error).__name__}). Download it again.") from error


def _download(name: str, draft: Path, report: Report) -> Path:
    """GGUF files go straight to `draft`. Safetensors go to the hub's own cache, which other programs share."""
    from huggingface_hub import HfApi, snapshot_download

    report(Progress(f"Looking up {name}"))
    with _on_the_hub(name):
        sizes = {
            file.rfilename: file.size or 0 for file in HfApi().model_info(name, files_metadata=True).siblings or ()
        }
        wanted = _gguf_files(sizes) or [file for file in sizes if re.fullmatch(r"[^/]+\.(json|safetensors)", file)]
        total, is_gguf = sum(sizes[file] for file in wanted), bool(_gguf_files(sizes))
        check_memory(total if is_gguf else total * 0.54)  # 16-bit weights become 8.5-bit ones
        if shutil.disk_usage(draft).free < total * (1 if is_gguf else 1.54):
            raise ServiceError(f"There is too little disk space in {draft.parents[1]} for {name}. Free some.")
        bar = _bar(f"Downloading {name}{f' ({total / GB:.1f} GB)' if total else ''}, once", total, report)
        return Path(
            snapshot_download(name, allow_patterns=wanted, local_dir=draft if is_gguf else None, tqdm_class=bar)
        )


@contextmanager
def _on_the_hub(name: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(
            f'"{name}" is neither a folder nor a Hugging Face model that is open to you. Check MARKET_AGENT_MODEL.'
        ) from None
    except (httpx2.HTTPError, errors.LocalEntryNotFoundError, ConnectionError) as error:
        raise ServiceError(
            f"{name} can't be downloaded from Hugging Face. Check the network and the name. {OTHER_MODELS}"
        ) from error


def _gguf_files(sizes: dict[str, int]) -> list[str]:
    """One quantisation's file, or its parts."""
    files = sorted(file for file in sizes if file.endswith(".gguf") and "mmproj" not in file)
    first = next((file for kind in QUANTISATIONS for file in files if kind in file.lower()), "")
    return [file for file in files if re.sub(r"\d+-of-\d+", "", file) == re.sub(r"\d+-of-\d+", "", first)]


def _bar(text: str, total: int, report: Report) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n or 0)
            # A mirror of the hub may list no sizes. Then the total is that of the files begun so far.
            if self.unit == "B" and (size := total or self.total):
                report(Progress(text, min(self.n / size, 1)))

    return Bar
