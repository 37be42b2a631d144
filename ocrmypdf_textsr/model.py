"""The interface that every enlarging method has, and the one place where models are found."""

import os
import threading
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Protocol

from ocrmypdf_textsr.paper import Ink

DEFAULT_MODEL = "reader"

_loading = threading.Lock()


class ModelError(ValueError):
    """A model is missing or is not one that this release can run."""


class Model(Protocol):
    """Turns ink into ink `scale` times as large. Safe to call from several threads."""

    scale: int
    halo: int
    """No output pixel depends on input further away than this."""
    alignment: int
    """Input sides, and the offsets of tiles, must be multiples of this."""

    def __call__(self, ink: Ink) -> Ink: ...


def find_model(name: str | os.PathLike[str]) -> Path:
    """The file of a bundled model given by name, or else of a path."""
    folder = Path(str(files("ocrmypdf_textsr.models")))
    bundled = {path.stem: path for path in folder.glob("*.onnx")}
    path = bundled.get(os.fspath(name), Path(name))
    if not path.is_file():
        names = ", ".join(sorted(bundled))
        raise ModelError(f"model '{name}' is neither a file nor a bundled model ({names})")
    return path.resolve()


@lru_cache(maxsize=4)
def _load(path: Path, threads: int, _modified: int, _process: int) -> Model:
    from ocrmypdf_textsr.network import Network

    return Network(path, threads)


def load_model(name: str | os.PathLike[str], threads: int = 1) -> Model:
    """Load a model once for each process: its threads would not survive a fork."""
    path = find_model(name)
    with _loading:
        return _load(path, threads, path.stat().st_mtime_ns, os.getpid())
