"""Separate ink from paper. Training and inference both feed the network through this module."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Grey = NDArray[np.uint8]
"""Rows of pixels, 0 black and 255 white."""

Ink = NDArray[np.float32]
"""Rows of ink density: 0 is the local paper and 1 is the page's ordinary print."""

MAX_INK = 2.0
_PAPER_REACH = 2  # cells; marks up to twice this many text heights wide count as ink
_DARKEST_PAPER = 0.5  # of the page's usual paper; anything darker is a picture or a dark panel
_FAINTEST_PRINT = 0.15
_LEAST_CONTRAST = 0.3  # keeps the grain of an empty page from being stretched into ink


def pool[Level: np.generic](pixels: NDArray[Level], size: int, pick: np.ufunc) -> NDArray[Level]:
    """Reduce each square cell with `pick`, such as `np.maximum`; edge cells may be smaller."""
    for _ in range(2):
        cells = pixels[::size].copy()
        for offset in range(1, size):
            rows = pixels[offset::size]
            pick(cells[: len(rows)], rows, out=cells[: len(rows)])
        pixels = cells.T
    return pixels


def cell_contrasts(grey: Grey, size: int) -> Grey:
    """From the darkest pixel of each square cell to its lightest."""
    return pool(grey, size, np.maximum) - pool(grey, size, np.minimum)


def spread[Level: np.generic](
    pixels: NDArray[Level], reach: int | tuple[int, int], pick: np.ufunc
) -> NDArray[Level]:
    """Reduce what is within `reach` (down, across) of each pixel with `pick`, such as `np.add`."""
    for steps in np.broadcast_to(reach, 2):
        result = pixels.copy(order="K")
        for offset in range(1, steps + 1):
            pick(result[offset:], pixels[:-offset], out=result[offset:])
            pick(result[:-offset], pixels[offset:], out=result[:-offset])
        pixels = result.T
    return pixels


def to_ink(grey: Grey, text_height: float) -> Ink:
    """Divide out the paper's colour and shadows, and bring ordinary print to a density of 1."""
    cell = max(3, round(text_height))
    lightest = pool(grey, cell, np.maximum).astype(np.float32)
    paper = spread(spread(lightest, _PAPER_REACH, np.maximum), _PAPER_REACH, np.minimum)
    paper = np.maximum(paper, max(1.0, _DARKEST_PAPER * float(np.quantile(paper, 0.75))))

    contrast = (lightest - pool(grey, cell, np.minimum)) / paper
    printed = contrast[contrast > _FAINTEST_PRINT]
    level = max(_LEAST_CONTRAST, float(np.quantile(printed, 0.8))) if printed.size else 1.0

    height, width = grey.shape
    gain = Image.fromarray(1 / (paper * level)).resize(
        (width, height), Image.Resampling.BILINEAR, box=(0, 0, width / cell, height / cell)
    )
    ink: Ink = np.multiply(grey, np.asarray(gain), dtype=np.float32)
    np.subtract(np.float32(1 / level), ink, out=ink)
    return np.clip(ink, 0, MAX_INK, out=ink)


def to_grey(ink: Ink) -> Grey:
    """Show ink as black on white."""
    levels = np.clip(ink, 0, 1)
    levels *= -255
    levels += 255.5
    return levels.astype(np.uint8)
