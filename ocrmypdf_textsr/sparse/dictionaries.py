"""Coupled dictionaries with their settings, and the file that holds them; see docs/models.md."""

import json
import zipfile
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ocrmypdf_textsr.model import FORMAT, check_contract
from ocrmypdf_textsr.sparse.lasso import Matrix

_MOST_BYTES = 1 << 28
_LIMITS = {
    "scale": (2, 8),
    "side": (3, 32),
    "stride": (1, 32),
    "iterations": (1, 1000),
    "candidates": (1, 64),
    "projections": (0, 32),
}


@dataclass(frozen=True)
class Coding:
    """How an image is rebuilt, in enlarged pixels. By default, the patches are the paper's."""

    scale: int = 2
    side: int = 7
    stride: int = 2
    penalty: float = 0.1
    iterations: int = 60
    candidates: int = 64
    """How many of the nearest clusters code each patch. The least error wins."""
    gradients: bool = False
    """Describe a patch by its first and second derivatives, not its pixels."""
    flat: float = 0.05
    """A patch whose description is shorter than this keeps its mean."""
    projections: int = 10
    smoothing: float = 0.1
    """The bilateral filter's width in ink; 0 for none."""
    strength: float = 1
    """The share of the coded image in the result. The rest is Lanczos interpolation."""
    residual: bool = False
    """The high atoms give what to add to the bicubic enlargement, not to a patch's mean."""


@dataclass(frozen=True)
class Dictionaries:
    """`low` and `high` are (cluster, atom, value). `centres` is (cluster, value), like `low`."""

    coding: Coding
    centres: Matrix
    low: Matrix
    high: Matrix

    def __post_init__(self) -> None:
        coding, arrays = self.coding, (self.centres, self.low, self.high)
        values = coding.side**2 * (4 if coding.gradients else 1)
        clusters, atoms, _ = self.low.shape
        shapes = [(clusters, values), (clusters, atoms, values), (clusters, atoms, coding.side**2)]
        if [array.shape for array in arrays] != shapes or not self.low.size:
            raise ValueError("its arrays do not fit its patch size")
        if not all(np.isfinite(array).all() for array in arrays):
            raise ValueError("it holds values that are not finite")
        if not (coding.penalty > 0 and all(value >= 0 for value in astuple(coding))):
            raise ValueError("its penalty must be positive, and no other setting negative")
        if coding.stride > coding.side:
            raise ValueError("its stride is longer than its patches")

    def save(self, path: Path) -> None:
        arrays = {
            name: getattr(self, name).astype(np.float16) for name in ("centres", "low", "high")
        }
        settings = json.dumps({"format": FORMAT} | asdict(self.coding))
        np.savez_compressed(path, settings=settings, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ValueError(f"it unpacks to more than {_MOST_BYTES >> 20} MiB")
        with np.load(path, allow_pickle=False) as file:
            settings = json.loads(str(file["settings"]))
            arrays = [file[name].astype(np.float32) for name in ("centres", "low", "high")]
        whole = check_contract({key: str(value) for key, value in settings.items()}, _LIMITS)
        del settings["format"]
        return cls(Coding(**settings | whole), *arrays)
