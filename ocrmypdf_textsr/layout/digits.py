"""Cut some of a table's lone digits in two, where only Tesseract's layout analysis will notice.

It drops a mark that has no neighbour beside it, or chains it to those above and below. A light seam
makes two neighbours in its thresholded copy, and the grey digit that it reads is hardly changed.
"""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from ocrmypdf_textsr.layout.phrases import CELL, INK, Phrases, widths
from ocrmypdf_textsr.layout.stacks import Stack
from ocrmypdf_textsr.parting import SEAM

_HEIGHTS = (5, 12)
_EVERY = 3  # the rest follow these; a table needs them whole, as halves are too narrow to count
_WIDEST = 0.8  # of the height
_NARROWEST = 5  # pixels; a seam would wipe out a bare stroke
_LEAST_PART = 0.3  # of the width
_OFF_CENTRE = 0.3  # pixels of ink that it is worth cutting to get one nearer the middle


def _chosen(phrases: Phrases, stacks: list[Stack]) -> Iterator[list[int]]:
    """The boxes, in pixels, of some of the stacks' phrases that look like one digit."""
    heights, (least, most) = phrases[:, 3] - phrases[:, 1], _HEIGHTS
    digits = phrases[
        (heights >= least) & (heights <= most) & (widths(phrases) <= _WIDEST * heights)
    ]
    for stack in stacks:
        holds = stack.holds(digits)
        own, digits = digits[holds], digits[~holds]  # stacks may overlap
        yield from (own[np.argsort(own[:, 1])][1::_EVERY] * CELL).tolist()


def split_digits(image: Image.Image, phrases: Phrases, stacks: list[Stack]) -> int:
    """Draw the seams, and count them."""
    count = 0
    for left, top, right, bottom in _chosen(phrases, stacks):
        grey = np.array(image.crop((left, top - 1, right, bottom + 1)))
        ink = (grey[1:-1] < INK).sum(axis=0)
        if len(inked := np.flatnonzero(ink)) < _NARROWEST:
            continue
        first, last = inked[[0, -1]]
        part = round(_LEAST_PART * (last + 1 - first))
        x = np.arange(first + part, last + 1 - part)
        seam = int(x[np.argmin(ink[x] + _OFF_CENTRE * abs(x - x.mean()))])
        grey[:, seam] = grey[:, seam].clip(SEAM)
        image.paste(Image.fromarray(grey), (left, top - 1))
        count += 1
    return count
