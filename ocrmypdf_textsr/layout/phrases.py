"""A coarse map of enlarged, black-on-white text, and the runs of words on it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr.blocks import marked_blocks
from ocrmypdf_textsr.paper import pool
from ocrmypdf_textsr.shapes import Mask

CELL = 3
"""Pixels. Sizes in this package are in cells, of which about five make an x-height."""

INK = 170
WORD_GAP = 7
_SPECK = 3

type Phrases = NDArray[np.intp]
"""A row for each run of words: its left, top, right and bottom."""


def inked_cells(image: Image.Image) -> Mask:
    return pool(np.asarray(image), CELL, np.minimum) < INK


def find_phrases(inked: Mask) -> Phrases:
    """Lines that no blank row parts count as one tall phrase."""
    blocks = marked_blocks(inked, WORD_GAP)
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in blocks if y.stop - y.start > _SPECK]
    return np.array(boxes, np.intp).reshape(-1, 4)


def widths(phrases: Phrases) -> NDArray[np.intp]:
    return phrases[:, 2] - phrases[:, 0]


def are_in_rows(phrases: Phrases, top: int, bottom: int) -> Mask:
    return (phrases[:, 3] > top) & (phrases[:, 1] < bottom)


def in_rows(phrases: Phrases, top: int, bottom: int) -> Phrases:
    return phrases[are_in_rows(phrases, top, bottom)]
