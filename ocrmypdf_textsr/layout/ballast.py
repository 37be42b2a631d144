"""Blacken the margins of a page of dense text, so that Tesseract sees thinner strokes.

It finds lines in a thresholded copy, where dense text runs together and is dropped. The threshold
lies midway between the mean ink and the mean paper, so more black lowers it.
"""

import numpy as np
from PIL import Image

from ocrmypdf_textsr.layout.phrases import CELL, INK, Phrases

_SQUARE = 60  # pixels: about two lines
_PRINTED, _DENSE = 0.03, 0.27  # ink's share of a square
_BALLAST = 0.5  # of the text's own ink
_CLEARANCE = 15
_THINNEST = 8  # Tesseract would take less for a rule, or read it


def _margins(width: int, height: int, depth: int) -> list[tuple[int, int, int, int]]:
    """Left, top, right and bottom."""
    return [
        (0, 0, depth, height),
        (0, 0, width, depth),
        (width - depth, 0, width, height),
        (0, height - depth, width, height),
    ]


def add_ballast(image: Image.Image, phrases: Phrases) -> int:
    """Fill as much of the blank margins as is needed, from the edge inwards; count the bars."""
    densities = np.asarray(image.point(lambda level: 255 * (level < INK)).reduce(_SQUARE)) / 255
    printed = densities[densities > _PRINTED]
    if not (len(phrases) and len(printed)) or np.quantile(printed, 0.75) < _DENSE:
        return 0
    wanted, count = _BALLAST * densities.mean() * image.width * image.height, 0
    first, last = phrases[:, :2].min(axis=0) * CELL, phrases[:, 2:].max(axis=0) * CELL
    rooms = np.array([*first, *(image.size - last)]) - _CLEARANCE * CELL
    lengths = np.tile(image.size[::-1], 2)
    for side in np.argsort(-rooms * lengths, kind="stable").tolist():
        if (depth := int(min(rooms[side], wanted / lengths[side]))) >= _THINNEST * CELL:
            image.paste(0, _margins(*image.size, depth)[side])
            wanted, count = wanted - depth * lengths[side], count + 1
    return count
