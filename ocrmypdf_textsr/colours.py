"""Darken print that is pale in grey but strong in colour, such as yellow on white.

A model would take it for show-through, and erase it.
"""

from functools import reduce

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from ocrmypdf_textsr.measure import measure_text
from ocrmypdf_textsr.paper import Grey, pool, spread

_CELL = 4
_REACH = 3  # pixels; a highlighter's stroke or a panel is over twice as wide
_PALE = 70  # grey levels below the paper
_VIVID, _STRONGER = 45, 1.5  # the same in the darkest colour, and against the grey
_TINGED = 15  # grey levels between the grey and the darkest colour
_MOST_AROUND = 0.3
_DEEPENED, _MOST_GAIN = 150, 5


def _strokes(pixels: Grey) -> Grey:
    """How much darker thin marks are than their ground."""
    return spread(spread(pixels, _REACH, np.maximum), _REACH, np.minimum) - pixels


def _deepest(strokes: Grey) -> Grey:
    return spread(pool(strokes, _CELL, np.maximum), 1, np.maximum)


def _lies_under(dark: NDArray[np.bool_], pale: NDArray[np.bool_]) -> bool:
    """As a cheque's pattern does: it shows all around the dark print."""
    around = spread(dark, 1, np.maximum) & ~dark
    return bool((around & pale).sum() > _MOST_AROUND * around.sum())


def deepened(grey: Grey, colours: Image.Image) -> Grey:
    """`colours` shows the same area. Shapes come from `grey`, as JPEG blurs those of colours."""
    height, width = grey.shape
    channels = colours.convert("RGB").resize((width, height)).split()
    darkest = np.asarray(reduce(ImageChops.darker, channels))
    if (grey - np.minimum(darkest, grey)).max() < _TINGED:
        return grey
    strokes = _strokes(grey)
    depth, colour_depth = _deepest(strokes), _deepest(_strokes(darkest))
    is_pale_print = (depth < _PALE) & (colour_depth > np.maximum(_VIVID, _STRONGER * depth))
    if not is_pale_print.any() or _lies_under(depth >= _PALE, is_pale_print):
        return grey
    gains = np.where(is_pale_print, _DEEPENED / np.maximum(depth, _DEEPENED / _MOST_GAIN), 1)
    box = 0, 0, width / _CELL, height / _CELL
    more = Image.fromarray(gains - 1).resize((width, height), Image.Resampling.BILINEAR, box)
    added = (strokes * np.asarray(more)).clip(max=grey).astype(np.uint8)
    return grey - added if measure_text(255 - added).height else grey  # no lines, no text
