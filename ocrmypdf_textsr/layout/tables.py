"""Rule the rows of tables.

Tesseract takes a column of short numbers for noise or for sideways writing, and drops it.
Given rules, it joins the columns into one table and reads whole rows.
"""

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrmypdf_textsr.blocks import spans
from ocrmypdf_textsr.layout.phrases import CELL, INK, WORD_GAP, Phrases, in_rows, widths
from ocrmypdf_textsr.layout.rule import Rule, thickness
from ocrmypdf_textsr.layout.stacks import SHORT, Stack, are_amounts
from ocrmypdf_textsr.skew import skew

_WIDE, _GUTTER = 80, 30
_SOLID = 0.87  # of a column's height; sideways or vertical writing fills more
_FILLED = 0.85  # of a column's width, by the usual line of running text
_MARGIN = 8
_CLEARANCE = 3  # pixels; any nearer, a rule would show in the lines that Tesseract cuts out
_STEEPEST = 4  # degrees


class _Column(NamedTuple):
    left: int
    right: int
    is_short: bool
    is_wide: bool
    is_filled: bool


def _is_solid(phrases: Phrases) -> bool:
    _, top, _, bottom = phrases.T
    return bool((bottom - top).sum() > _SOLID * (bottom.max() - top.min()))


def _columns(phrases: Phrases, rows: int) -> Iterator[_Column]:
    """Where more than half of that many rows have a phrase."""
    left, _, right, _ = phrases.T
    ends = np.bincount(right)
    cover = (np.bincount(left, minlength=len(ends)) - ends).cumsum()
    for x in spans(cover[:, None] > rows / 2, WORD_GAP):
        inside = phrases[(right > x.start) & (left < x.stop)]
        usual, most = np.quantile(widths(inside), [0.5, 0.9]).tolist()
        width = max(usual, x.stop - x.start)  # a typewriter's spaces cut its lines into phrases
        if width >= SHORT or not _is_solid(inside):
            start, _, stop, _ = np.median(inside, axis=0).astype(int).tolist()
            is_short = width < SHORT or (width < _WIDE and are_amounts(inside))
            yield _Column(start, stop, is_short, width > _WIDE, usual > _FILLED * most)


def _is_running_text(column: _Column, following: _Column | None) -> bool:
    """Labels may be as wide, but they are ragged or stand well clear of their numbers."""
    if not following or following.is_wide:
        return column.is_wide
    stands_clear = following.is_short and following.left - column.right > _GUTTER
    return column.is_wide and column.is_filled and not stands_clear


def _numbers(table: list[_Column]) -> Iterator[_Column]:
    """The short columns, less those of a list's bullets or boxes: first, or just before text."""
    for before, column, after in zip(table, table[1:], [*table[2:], None], strict=False):
        room = (column.left - before.right) / 2
        if column.is_short and (not after or after.is_short or after.left - column.right > room):
            yield column


def _table(columns: list[_Column], stack: Stack) -> list[_Column]:
    """The columns that belong with the stack."""
    pairs = zip_longest(columns, columns[1:])
    ends = [n for n, pair in enumerate(pairs) if _is_running_text(*pair)]
    left, right = stack.columns.start, stack.columns.stop
    for before, after in pairwise([-1, *ends, len(columns)]):
        table = columns[before + 1 : after]
        if any(column.left < right and column.right > left for column in _numbers(table)):
            return table
    return []


def _between_rows(image: Image.Image, table: list[_Column], stack: Stack) -> list[Rule]:
    """A rule along the table's skew in each gap that has room, and above and below it."""
    edges = table[0].left, stack.rows.start, table[-1].right, stack.rows.stop
    left, top, right, bottom = (edge * CELL for edge in edges)
    if abs(degrees := skew(image.crop((left, top, right, bottom)))) > _STEEPEST:
        return []
    slope = np.tan(np.radians(degrees))
    fall, thick = round(slope * (right - left)), thickness(image, slope)
    margin = _MARGIN * CELL + abs(fall)
    top, bottom = max(0, top - margin), min(image.height, bottom + margin)
    y, x = np.nonzero(np.asarray(image.crop((left, top, right, bottom))) < INK)
    starts = np.arange(max(0, -fall), bottom - top - max(0, fall))
    is_free = ~np.isin(starts, np.round(y - slope * x).astype(int))
    gaps = (starts[gap] for gap in spans(is_free[:, None]))
    middles = (top + int(gap.mean()) for gap in gaps if len(gap) >= thick + 2 * _CLEARANCE)
    return [Rule((left, middle), (right, middle + fall), thick) for middle in middles]


def row_rules(image: Image.Image, phrases: Phrases, stacks: list[Stack]) -> Iterator[Rule]:
    """A table is a stack of short phrases, with at least one more column before it."""
    done = np.zeros(np.array(image.size[::-1]) // CELL + 1, bool)
    for stack in stacks:
        if done[stack.rows, stack.columns].any():
            continue
        top, bottom = stack.rows.start, stack.rows.stop
        if table := _table(list(_columns(in_rows(phrases, top, bottom), stack.height)), stack):
            done[top:bottom, table[0].left : table[-1].right] = True
            rules = _between_rows(image, table, stack)
            if table[0].is_wide and len(table) > 2 and len(rules) < 2:
                rules = _between_rows(image, table[1:], stack)  # that text runs on past the table
            yield from rules
