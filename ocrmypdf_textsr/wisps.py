"""Erase what a network leaves of a picture.

It takes most of a halftone or a pattern away, and draws the rest as pale wisps of letters.
Tesseract would have skipped the picture, but it reads the wisps as words.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr.paper import Grey, Ink, spread

# Firmness is the ink's mean density, weighted by itself. Black print has 0.45 to 0.75.
_FIRM = 0.28  # pale print and light-on-dark print have more
_FIRM_IF_BLACK = 0.43  # where a scan without greys is black under most of the ink
_TAKEN_AWAY = 0.02  # of the area, in ink
_WORD, _SURROUNDINGS = (2, 4), (3, 3)  # x-heights from the middle, down and across


def _means(pixels: Ink, cell: int, reach: tuple[int, int]) -> Ink:
    """Around each square cell."""
    cells = np.asarray(Image.fromarray(pixels).reduce(cell))
    means: Ink = spread(cells, reach, np.add) / spread(np.ones_like(cells), reach, np.add)
    return means


def _ink(grey: Grey) -> Ink:
    ink: Ink = np.divide(255 - grey, 255, dtype=np.float32)
    return ink


def _are_pale(drawn: Grey, scan: Grey, cell: int, has_greys: bool) -> NDArray[np.bool_]:
    ink = _ink(drawn)
    amounts, squares = _means(ink, cell, _WORD), _means(ink * ink, cell, _WORD)
    is_black = not has_greys and _means(ink * _ink(scan), cell, _WORD) > amounts / 2
    are_pale: NDArray[np.bool_] = squares < np.where(is_black, _FIRM_IF_BLACK, _FIRM) * amounts
    return are_pale


def erase_wisps(enlarged: Grey, scan: Grey, height: float, has_greys: bool) -> None:
    """Whiten `enlarged` where it is pale for a word's length, and `scan` had more ink."""
    scale, cell = len(enlarged) // len(scan), max(3, round(height))
    drawn = enlarged[scale // 2 :: scale, scale // 2 :: scale].copy()
    taken = _ink(scan) - 2 * _ink(spread(drawn, 1, np.minimum))  # with room for the scan's blur
    wisps = _means(taken.clip(0), cell, _SURROUNDINGS) > _TAKEN_AWAY
    if not wisps.any():
        return
    wisps &= _are_pale(drawn, scan, cell, has_greys)
    step, width = cell * scale, enlarged.shape[1]
    for row in np.flatnonzero(wisps.any(axis=1)):
        enlarged[row * step : (row + 1) * step, wisps[row].repeat(step)[:width]] = 255
