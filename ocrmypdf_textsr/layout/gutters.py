"""Rule the gutter between columns of text whose lines are out of step.

Where Tesseract overlooks such a gutter, it joins each line to parts of two others, and reads junk.
"""

from collections.abc import Iterator

import numpy as np

from ocrmypdf_textsr.blocks import spans
from ocrmypdf_textsr.layout.phrases import CELL, Phrases, in_rows, widths
from ocrmypdf_textsr.layout.rule import Rule
from ocrmypdf_textsr.shapes import Mask

_FEWEST_LINES = 3
_RAGGED = 2  # how far a line may start from its column's edge
_OFFSET = 4  # from the rule to that edge
_NEIGHBOURS = 60  # lines that end this near the longest ones belong to the next column
_NUMBERS, _TEXT = 25, 40  # widths; numbers belong to the lines beside them
_IN_STEP = 3  # between two lines' tops and bottoms together
_OUT_OF_STEP = 0.3  # of the lines; a table or a form has fewer


def _need_parting(before: Phrases, after: Phrases) -> bool:
    if len(before) < _FEWEST_LINES:
        return False
    before = before[before[:, 2] > np.quantile(before[:, 2], 0.9) - _NEIGHBOURS]
    levels, other_levels = (phrases[:, 1] + phrases[:, 3] for phrases in (after, before))
    in_step = np.isin(levels, other_levels[:, None] + np.arange(-_IN_STEP, _IN_STEP + 1))
    less, more = sorted(np.median(widths(phrases)) for phrases in (before, after))
    return bool(less >= _NUMBERS and more >= _TEXT and 1 - in_step.mean() >= _OUT_OF_STEP)


def gutter_rules(inked: Mask, phrases: Phrases) -> Iterator[Rule]:
    """Upright rules, each just left of lines that start at one edge."""
    done = np.zeros_like(inked)
    edges, counts = np.unique(phrases[:, 0], return_counts=True)
    for edge in edges[np.argsort(-counts, kind="stable")].tolist():
        flush, x = phrases[abs(phrases[:, 0] - edge) <= _RAGGED], edge - _OFFSET
        if len(flush) < _FEWEST_LINES or x < _OFFSET:
            continue
        for channel in spans(~inked[:, x - _RAGGED : x + _RAGGED].any(axis=1, keepdims=True)):
            after = flush[(flush[:, 1] >= channel.start) & (flush[:, 3] <= channel.stop)]
            if len(after) < _FEWEST_LINES:
                continue
            top, bottom = int(after[:, 1].min()), int(after[:, 3].max())
            if not done[top:bottom, x - _OFFSET : edge + _OFFSET].any() and _need_parting(
                in_rows(phrases[phrases[:, 2] < edge], top, bottom), after
            ):
                done[top:bottom, x] = True
                yield Rule((x * CELL, top * CELL), (x * CELL, bottom * CELL))
