"""Cut lines that fall to the right into pieces, where only Tesseract's layout analysis will notice.

It chains neighbouring letters, and takes a chain for text if its top and bottom are level. A long
line on a page skewed clockwise fails that test, and is dropped; a rising line it breaks up itself.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr.bands import bands
from ocrmypdf_textsr.parting import DARK, SEAM
from ocrmypdf_textsr.shapes import Shapes
from ocrmypdf_textsr.skew import skew

_STEP = 0.8  # degrees
_PARTS = (2, 3)  # across and down; each has its own slope in a spread or a photograph
_FALL, _HARMLESS = 16, 24  # pixels: along one piece, and along a whole line
_HEIGHTS, _REACH = (11, 60), 36  # pixels: of a letter, and to the next
# Of their heights. One letter keeps its upper part and the next its lower, which are no neighbours.
_SEAMS = (0.58, 0.4)
_FEWEST = 12  # letters
_PREFER_SMALL, _PREFER_NEAR = 0.3, 0.05
_AT_ONCE = 16_000_000  # pixels; only a poster has more

type Boxes = NDArray[np.intp]


def _chains(shapes: Shapes) -> Iterator[Boxes]:
    """Letters that follow one another, from left to right."""
    is_letter = (shapes.heights >= _HEIGHTS[0]) & (shapes.heights <= _HEIGHTS[1])
    letters = np.flatnonzero(is_letter)
    _, top, right, bottom = shapes.boxes[letters].T
    columns = (right[:, None] + np.arange(_REACH)).clip(max=shapes.labels.shape[1] - 1)
    seen = shapes.labels[(top + bottom)[:, None] // 2, columns]
    is_next = is_letter[seen] & (shapes.boxes[seen, 2] > right[:, None])
    nearest = seen[np.arange(len(seen)), is_next.argmax(axis=1)]
    links = dict(np.column_stack([letters, nearest])[is_next.any(axis=1)].tolist())
    for first in sorted(links.keys() - links.values()):
        chain = [first]
        while following := links.pop(chain[-1], None):
            chain.append(following)
        yield shapes.boxes[chain]


def _fall(chain: Boxes) -> float:
    """By the median slope between letters half of the chain apart, which tails do not sway."""
    if len(chain) < _FEWEST:
        return 0
    _, _, across, down = (chain[len(chain) // 2 :] - chain[: (len(chain) + 1) // 2]).T
    return float(np.median(down / across) * (chain[-1, 2] - chain[0, 0]))


def _pairs(chain: Boxes) -> Iterator[Boxes]:
    """Two small letters of one height, near each place where the chain should end."""
    left, top, right, bottom = chain.T
    fall = _fall(chain)
    cuts = int(fall / _FALL) if fall > _HARMLESS else 0
    sizes = bottom - top + right - left
    costs = abs(np.diff(top)) + abs(np.diff(bottom)) + _PREFER_SMALL * (sizes[1:] + sizes[:-1]) / 2
    for x in np.linspace(left[0], right[-1], cuts + 2)[1:-1]:
        at = np.argmin(costs + _PREFER_NEAR * abs(left[1:] - x))
        yield chain[at : at + 2]


def _falls_anywhere(image: Image.Image) -> bool:
    width, height = np.ceil(np.divide(image.size, _PARTS)).astype(int).tolist()
    parts = (
        image.crop((left, band.top, min(left + width, image.width), band.bottom))
        for band in bands(image.size, height)
        for left in range(0, image.width, width)
    )
    return any(skew(part, _STEP) > 0 for part in parts)


def cut_falling_lines(image: Image.Image) -> int:
    """Draw a light seam across pairs of letters, and count the pairs."""
    if not _falls_anywhere(image):
        return 0
    pairs = [
        np.add(pair, (0, band.top) * 2).tolist()
        for band in bands(image.size, _AT_ONCE // image.width)
        for chain in _chains(Shapes.of(np.asarray(image.crop(band.box)) < DARK))
        for pair in _pairs(chain)
    ]
    for pair in pairs:
        for (left, top, right, bottom), share in zip(pair, _SEAMS, strict=True):
            y = int(top + share * (bottom - top))
            box = left, y, right, y + 1
            image.paste(Image.fromarray(np.asarray(image.crop(box)).clip(SEAM)), box)
    return len(pairs)
