"""Part letters and lines that touch.

Tesseract finds lines in a thresholded copy of the page, and reads them from the grey one. Marks
that run together in that copy make two lines one line of junk, or a block of text a picture.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr.bands import bands
from ocrmypdf_textsr.paper import Grey, spread

DARK, SEAM = 185, 210  # grey levels on either side of the threshold that Tesseract picks
_STRIP = 3  # x-heights; narrow enough to follow a skewed line
_REACH = 1.1  # x-heights, from between two lines to well inside each
_FULLEST_GAP = 0.4  # of the ink in the lines beside it
_CROWDED = 10  # pixels of joints between lines: about three joints
_TINY = 3.75  # pixels of x-height, under which the gaps between letters come out grey
_THINNER = [round(255 * (max(0, level - 40) / 215) ** 0.6) for level in range(256)]


def _gaps(band: Image.Image, strip: int, reach: int) -> NDArray[np.bool_]:
    """For each strip, the emptiest rows between two close lines, less `reach` rows at each end."""
    ink = 255 - np.asarray(band.reduce((strip, 1)), np.int32)
    ink = spread(spread(ink, (2, 1), np.add), (2, 0), np.add)
    fullest = spread(ink, (reach // 2, 0), np.maximum)[reach // 2 : len(ink) - reach // 2]
    beside = np.minimum(fullest[: len(ink) - 2 * reach], fullest[2 * reach - len(ink) :])
    emptiest = (ink == spread(ink, (reach // 2, 0), np.minimum))[reach:-reach]
    gaps: NDArray[np.bool_] = emptiest & (ink[reach:-reach] < _FULLEST_GAP * beside)
    return gaps


def _followed(inked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where strokes from the first row arrive in the last, in (row, window, column)."""
    reached: NDArray[np.bool_] = inked[0]
    for row in inked[1:]:
        for _ in range(3):  # they may slant
            reached = spread(reached, (0, 1), np.maximum) & row
    return reached


def _joints(grey: Grey, gaps: NDArray[np.bool_], strip: int, reach: int) -> NDArray[np.intp]:
    """The rows and columns at which a stroke crosses a gap from one line into the next."""
    darkest = np.minimum.reduceat(grey[reach:-reach], range(0, len(grey.T), strip), axis=1)
    tops, strips = np.nonzero(gaps & (darkest < DARK))
    rows = tops[:, None] + reach
    columns = (strips[:, None] * strip + np.arange(-reach, strip + reach)).clip(0, len(grey.T) - 1)
    inked = grey[rows + np.arange(-reach, reach + 1)[:, None, None], columns] < DARK
    joined = _followed(inked[: reach + 1]) & _followed(inked[: reach - 1 : -1])
    windows, across = joined[:, reach:-reach].nonzero()
    return np.array([rows[windows, 0], columns[windows, across + reach]])


def part_letters(image: Image.Image) -> None:
    """Lighten the edges of strokes, in place. That costs accuracy unless the type is crowded."""
    for band in bands(image.size):
        image.paste(image.crop(band.box).point(_THINNER), band.box)


def part_lines(image: Image.Image, x_height: float) -> int:
    """Draw a light seam, in place, where descenders meet ascenders; return their total width."""
    width = 0
    strip, reach = (max(2, round(share * x_height)) for share in (_STRIP, _REACH))
    for band in bands((image.width, image.height - 2 * reach)):
        piece = image.crop((0, band.top, image.width, band.bottom + 2 * reach))
        grey = np.array(piece)
        rows, columns = _joints(grey, _gaps(piece, strip, reach), strip, reach)
        width += len(rows)
        if len(rows):
            seams = np.zeros(grey.shape, np.bool_)
            seams[rows, columns] = True
            # Three rows outlast the resampling of a page that is then deskewed.
            seams = spread(seams, (1, 2), np.maximum) & (grey < SEAM)
            image.paste(SEAM, (0, band.top), Image.fromarray(seams))
    return width


def part(image: Image.Image, scanned_height: float, zoom: float) -> None:
    """Part what touches in black-on-white text, enlarged by `zoom` from that x-height."""
    if part_lines(image, scanned_height * zoom) >= _CROWDED and scanned_height < _TINY:
        part_letters(image)
