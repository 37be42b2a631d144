"""A rule as Tesseract finds them: a quarter of an inch of ink in one row or column of pixels."""

import math
from typing import NamedTuple

from PIL import Image, ImageDraw

_GREY = 60
_THINNEST = 2
_RUN = 0.3  # inches, with some to spare


def thickness(image: Image.Image, slope: float) -> int:
    """A sloping rule must be thicker, or no row of pixels holds enough of it."""
    return _THINNEST + int(abs(slope) * _RUN * image.info["dpi"][0])


class Rule(NamedTuple):
    """In pixels."""

    start: tuple[int, int]
    end: tuple[int, int]
    thickness: int = _THINNEST

    def draw(self, image: Image.Image) -> bool:
        """Unless it is so short that Tesseract would read it as a dash."""
        if is_long := bool(math.dist(self.start, self.end) >= _RUN * image.info["dpi"][0]):
            ImageDraw.Draw(image).line((self.start, self.end), _GREY, self.thickness)
        return is_long
