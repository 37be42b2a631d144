"""The interface that every enlarging method has, and the one place where models are found."""

import hashlib
import importlib
import logging
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Protocol

from ocrmypdf_textsr.paper import Ink

FORMAT = 1
"""The version of both kinds of model file."""

ModelName = str | os.PathLike[str] | None
"""A bundled model's name, or a path, or None for the default."""

log = logging.getLogger("ocrmypdf.textsr")  # the tree that `ocrmypdf.configure_logging` covers

_loading = threading.Lock()


class ModelError(ValueError):
    """A model is missing or is not one that this release can run."""


class Enlarger(Protocol):
    """Turns ink into ink `scale` times as large. Safe to call from several threads."""

    @property
    def scale(self) -> int: ...

    @property
    def halo(self) -> int:
        """No output pixel depends on input further away than this."""

    @property
    def alignment(self) -> int:
        """Input sides, and the offsets of tiles, must be multiples of this."""

    @property
    def tile(self) -> int:
        """The side of an input whose working memory is modest."""

    def __call__(self, ink: Ink) -> Ink: ...


class Corrector(Enlarger, Protocol):
    """Draws again what another model drafted; see docs/models.md."""

    def __call__(self, ink: Ink, **hints: Ink) -> Ink: ...


class Model(Enlarger, Protocol):
    """An enlarger that a user can choose."""

    @property
    def is_gentle(self) -> bool:
        """Whether it stays close to interpolation, keeping rules and leaving doubt visible."""

    def for_bilevel(self) -> Model:
        """What to run on a scan that has only black and white: itself, or a specialist."""

    @property
    def corrector(self) -> Corrector | None:
        """What improves on its output for a coarse JPEG, if anything does."""


def check_contract(stated: Mapping[str, str], limits: dict[str, tuple[int, int]]) -> dict[str, int]:
    """The whole numbers that a model file states about itself, each within its limits."""
    if (found := stated.get("format", "none")) != str(FORMAT):
        raise ValueError(f"its format is {found}, and this release reads {FORMAT}")
    for key, (least, most) in limits.items():
        value = stated.get(key, "")
        if not (value.isdecimal() and least <= int(value) <= most):
            raise ValueError(f"its {key} must be from {least} to {most}")
    return {key: int(stated[key]) for key in limits}


@cache
def _default() -> str:
    try:
        importlib.import_module("onnxruntime")
    except ImportError as error:
        log.info("textsr: using sparse coding, as ONNX Runtime cannot be imported (%s)", error)
        return "sparse"
    return "reader"


def find_model(name: ModelName = None) -> Path:
    """The file of a bundled model given by name, or else of a path."""
    name = _default() if name is None else name
    folder = Path(str(files("ocrmypdf_textsr.models")))
    models = (path for path in folder.iterdir() if path.suffix in {".onnx", ".npz"})
    bundled = {path.stem: path for path in models if not path.stem.endswith("-corrector")}
    path = bundled.get(os.fspath(name), Path(name))
    if not path.is_file():
        names = ", ".join(sorted(bundled))
        raise ModelError(f"model '{name}' is neither a file nor a bundled model ({names})")
    return path.resolve()


def partners(path: Path) -> dict[str, Path]:
    """The networks beside this one that help it, by their roles."""
    beside = {role: path.with_stem(f"{path.stem}-{role}") for role in ("bilevel", "corrector")}
    return {role: partner for role, partner in beside.items() if partner.is_file()}


def identify_model(name: ModelName = None) -> dict[str, str]:
    """Its name, and the hash of its file followed by its partners'."""
    path = find_model(name)
    content = b"".join(file.read_bytes() for file in (path, *partners(path).values()))
    return {"name": path.stem, "sha256": hashlib.sha256(content).hexdigest()}


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong as it loads."""
    try:
        yield
    except Exception as error:  # the errors of ONNX Runtime and numpy share no narrower base
        cause = " ".join(str(error).split())
        raise ModelError(f"model '{path}' cannot be used: {cause}") from error


@lru_cache(maxsize=4)
def _load(path: Path, threads: int, _modified: int, _process: int) -> Model:
    with refusing(path):
        if path.suffix == ".npz":
            from ocrmypdf_textsr.sparse.coder import SparseCoder
            from ocrmypdf_textsr.sparse.dictionaries import Dictionaries

            return SparseCoder(Dictionaries.load(path))
        from ocrmypdf_textsr.network import Network

        return Network(path, threads)


def load_model(name: ModelName = None, threads: int = 1) -> Model:
    """Load a model once for each process: its threads would not survive a fork."""
    path = find_model(name)
    with _loading:
        return _load(path, threads, path.stat().st_mtime_ns, os.getpid())
