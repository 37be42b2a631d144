"""Erase what a network leaves of a picture.

It takes most of a halftone or a pattern away, and draws the rest as pale wisps of letters.
Tesseract would have skipped the picture, but it reads the wisps as words.
"""

import numpy as np
from PIL import Image

from ocrmypdf_textsr.paper import Grey, Ink, spread

# Firmness is the ink's mean density, weighted by itself. Print has 0.45 to 0.75.
_FIRM = 0.43
_OF_THE_FIRMEST = 0.72  # spares a page whose text is all pale, as embossed letters are
_TAKEN_AWAY = 0.13  # of the area, in ink; around pale print, less is a tint or grain
_TAKEN_FROM_BILEVEL = 0.01  # such a scan has no pale print
_WORD, _SURROUNDINGS = (2, 4), (3, 3)  # x-heights from the middle, down and across


def _means(pixels: Ink, cell: int, reach: tuple[int, int]) -> Ink:
    """Around each square cell."""
    cells = np.asarray(Image.fromarray(pixels).reduce(cell))
    means: Ink = spread(cells, reach, np.add) / spread(np.ones_like(cells), reach, np.add)
    return means


def erase_wisps(enlarged: Grey, scan: Grey, height: float, has_greys: bool) -> None:
    """Whiten `enlarged` where it is pale for a word's length, and `scan` had much more ink."""
    scale, cell = len(enlarged) // len(scan), max(3, round(height))
    own = enlarged[scale // 2 :: scale, scale // 2 :: scale].copy()
    ink = (255 - own) / np.float32(255)
    amounts = _means(ink, cell, _WORD) + 1e-6
    firmness = _means(np.square(ink, out=ink), cell, _WORD) / amounts
    firmest = np.quantile(firmness, 0.9, weights=amounts, method="inverted_cdf")
    is_pale = firmness < min(_FIRM, _OF_THE_FIRMEST * firmest)

    spared = 2 * spread(own, 1, np.minimum).astype(np.int16) - 255  # twice the ink, and its blur
    taken = _means((spared - scan).clip(0) / np.float32(255), cell, _SURROUNDINGS)
    step, least = cell * scale, _TAKEN_AWAY if has_greys else _TAKEN_FROM_BILEVEL
    for row, columns in enumerate(is_pale & (taken > least)):
        if columns.any():
            enlarged[row * step : (row + 1) * step, columns.repeat(step)[: enlarged.shape[1]]] = 255
