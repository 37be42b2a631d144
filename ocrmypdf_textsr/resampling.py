"""Interpolation, on its own and as a `Model`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from ocrmypdf_textsr.paper import Ink


def rescaled(ink: Ink, factor: float, kernel: Image.Resampling = Image.Resampling.BICUBIC) -> Ink:
    """Pillow's bicubic has the kernel, and the smoothing when shrinking, of Matlab's `imresize`."""
    size = round(ink.shape[1] * factor), round(ink.shape[0] * factor)
    return np.asarray(Image.fromarray(ink).resize(size, kernel), np.float32)


@dataclass(frozen=True)
class Interpolation:
    """Enlarges without adding anything."""

    scale: int = 3
    kernel: Image.Resampling = Image.Resampling.LANCZOS
    halo: int = 3
    alignment: int = 1
    tile: int = 1024
    is_gentle: bool = True
    corrector: None = None

    def for_bilevel(self) -> Self:
        return self

    def __call__(self, ink: Ink) -> Ink:
        return rescaled(ink, self.scale, self.kernel)
