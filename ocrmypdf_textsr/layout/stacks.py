"""Find short phrases that stand one above another: the numbers of a table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ocrmypdf_textsr.blocks import marked_blocks, spans
from ocrmypdf_textsr.layout.phrases import SHORT, TALL, Phrases, are_in_rows, widths
from ocrmypdf_textsr.paper import spread
from ocrmypdf_textsr.shapes import Mask

_AMOUNT = 62  # wide
_FLUSH = 0.8  # of the rows, in a column of amounts
_SAME_ROW, _RAGGED = 3, 2
_REACH = 20  # half of the widest gap between rows
_FEWEST_ROWS = 4


class Stack(NamedTuple):
    height: int
    """In phrases."""
    rows: slice
    columns: slice

    def holds(self, phrases: Phrases) -> Mask:
        left, _, right, _ = phrases.T
        is_beside = are_in_rows(phrases, self.rows.start, self.rows.stop)
        inside: Mask = is_beside & (left >= self.columns.start) & (right <= self.columns.stop)
        return inside


def are_amounts(column: Phrases) -> bool:
    """Longer numbers are told from words by their flush right edge."""
    _, tops, rights, _ = column[np.argsort(column[:, 1])].T
    rows = np.flatnonzero(np.diff(tops, prepend=-np.inf) > _SAME_ROW)
    if len(rows) < _FEWEST_ROWS or np.median(widths(column)) >= _AMOUNT:
        return False
    return bool((abs(np.diff(np.maximum.reduceat(rights, rows))) <= _RAGGED).mean() >= _FLUSH)


def _stacks(phrases: Phrases, shape: tuple[int, ...]) -> Iterator[Stack]:
    short = np.zeros(shape, bool)
    for left, top, right, bottom in phrases.tolist():
        short[top:bottom, left:right] = bottom - top <= TALL
    for y, x in marked_blocks(spread(short, (_REACH, 0), np.maximum)):
        if len(rows := spans(short[y, x])) >= _FEWEST_ROWS:
            yield Stack(len(rows), slice(y.start + rows[0].start, y.start + rows[-1].stop), x)


def find_stacks(phrases: Phrases, shape: tuple[int, ...]) -> list[Stack]:
    """Tallest first."""
    short, longer = (phrases[widths(phrases) < most] for most in (SHORT, _AMOUNT))
    stacks = [*_stacks(short, shape)]
    for stack in _stacks(longer, shape):
        if are_amounts(inside := longer[stack.holds(longer)]) and widths(inside).max() >= SHORT:
            stacks.append(stack)
    return sorted(stacks, key=lambda stack: -stack.height)
