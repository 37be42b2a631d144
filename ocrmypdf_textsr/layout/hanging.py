"""Part the letters of scripts that hang from a line, such as Bengali and Gurmukhi.

Tesseract drops a row as noise if it has twice as many dots as marks of a letter's size, and in
these scripts a whole word is one mark. It parts Devanagari itself.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from ocrmypdf_textsr.bands import bands
from ocrmypdf_textsr.languages import Trait, traits_of
from ocrmypdf_textsr.parting import DARK, SEAM
from ocrmypdf_textsr.shapes import Mask, Shapes

_HEIGHTS = (11, 60)  # pixels, of a word
_NARROWEST, _WIDEST = 9, 27  # of a piece


def _thin_columns(word: Mask) -> Iterator[int]:
    """About a letter apart. Between two letters there is only the line that they hang from."""
    ink, x = word.sum(axis=0), 0
    while x + _WIDEST < len(ink):
        x += _NARROWEST + int(ink[x + _NARROWEST : x + _WIDEST].argmin())
        yield x


def part_hanging_letters(image: Image.Image, languages: Iterable[str]) -> int:
    """In those scripts, draw light seams down through long words, in place, and count them."""
    if Trait.HANGING not in traits_of(languages):
        return 0
    count = 0
    for band in bands(image.size):
        grey = np.array(image.crop(band.box))
        shapes = Shapes.of(grey < DARK)
        is_word = (shapes.heights >= _HEIGHTS[0]) & (shapes.heights <= _HEIGHTS[1])
        for label in np.flatnonzero(is_word & (shapes.widths >= _NARROWEST + _WIDEST)):
            left, top, right, bottom = shapes.boxes[label]
            word = shapes.labels[top:bottom, left:right] == label
            for x in _thin_columns(word):
                grey[top:bottom, left + x][word[:, x]] = SEAM
                count += 1
        image.paste(Image.fromarray(grey), band.box)
    return count
