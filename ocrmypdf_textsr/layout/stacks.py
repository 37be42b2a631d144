"""Find short phrases that stand one above another: the numbers of a table."""

from typing import NamedTuple

import numpy as np

from ocrmypdf_textsr.blocks import marked_blocks, spans
from ocrmypdf_textsr.layout.phrases import Phrases, in_rows, widths
from ocrmypdf_textsr.paper import spread

SHORT = 30
_TALL = 14
_REACH = 20  # half of the widest gap between rows
_FEWEST_ROWS = 4


class Stack(NamedTuple):
    height: int
    """In phrases."""
    rows: slice
    columns: slice

    def within(self, phrases: Phrases) -> Phrases:
        beside = in_rows(phrases, self.rows.start, self.rows.stop)
        is_inside = (beside[:, 0] >= self.columns.start) & (beside[:, 2] <= self.columns.stop)
        return beside.compress(is_inside, axis=0)


def find_stacks(phrases: Phrases, shape: tuple[int, ...]) -> list[Stack]:
    """Tallest first."""
    short, stacks = np.zeros(shape, bool), []
    for left, top, right, bottom in phrases[widths(phrases) < SHORT].tolist():
        short[top:bottom, left:right] = bottom - top <= _TALL
    for y, x in marked_blocks(spread(short, (_REACH, 0), np.maximum)):
        if len(rows := spans(short[y, x])) >= _FEWEST_ROWS:
            stacks.append(
                Stack(len(rows), slice(y.start + rows[0].start, y.start + rows[-1].stop), x)
            )
    return sorted(stacks, key=lambda stack: -stack.height)
