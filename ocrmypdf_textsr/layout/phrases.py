"""A coarse map of enlarged, black-on-white text, and the runs of words on it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr.blocks import marked_blocks
from ocrmypdf_textsr.paper import pool, spread
from ocrmypdf_textsr.shapes import Mask

CELL = 3
"""Pixels. Sizes in this package are in cells, of which about five make an x-height."""

INK = 170
WORD_GAP = 7
_SPECK = 3
TALL, SHORT = 14, 30  # higher than one line, and narrower than about two words
_HALF_LINE = 3
_FULLEST_GAP = 0.4  # of the ink in the lines beside it

type Phrases = NDArray[np.intp]
"""A row for each run of words: its left, top, right and bottom."""


def inked_cells(image: Image.Image) -> Mask:
    return pool(np.asarray(image), CELL, np.minimum) < INK


def _boxes(inked: Mask) -> Phrases:
    blocks = marked_blocks(inked, WORD_GAP)
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in blocks if y.stop - y.start > _SPECK]
    return np.array(boxes, np.intp).reshape(-1, 4)


def _between_lines(block: Mask) -> Mask:
    """The emptiest rows where close lines meet."""
    counts = block.sum(axis=1, keepdims=True)
    fullest = spread(np.pad(counts, ((_HALF_LINE,), (0,))), (_HALF_LINE, 0), np.maximum)
    beside = np.minimum(fullest[: -2 * _HALF_LINE], fullest[2 * _HALF_LINE :])
    is_emptiest = counts == spread(counts, (2, 0), np.minimum)
    between: Mask = is_emptiest & (counts < _FULLEST_GAP * beside)
    return between


def find_phrases(inked: Mask) -> Phrases:
    """Skewed lines that no row parts count as one tall phrase."""
    found = _boxes(inked)
    has_lines = (found[:, 3] - found[:, 1] > TALL) & (widths(found) >= SHORT)  # not sideways
    phrases = [found[~has_lines]]
    for left, top, right, bottom in found[has_lines].tolist():
        block = inked[top:bottom, left:right]
        phrases.append(np.add(_boxes(block & ~_between_lines(block)), (left, top) * 2))
    return np.vstack(phrases)


def widths(phrases: Phrases) -> NDArray[np.intp]:
    return phrases[:, 2] - phrases[:, 0]


def are_in_rows(phrases: Phrases, top: int, bottom: int) -> Mask:
    return (phrases[:, 3] > top) & (phrases[:, 1] < bottom)


def in_rows(phrases: Phrases, top: int, bottom: int) -> Phrases:
    return phrases[are_in_rows(phrases, top, bottom)]
