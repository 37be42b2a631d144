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
from ocrmypdf_textsr.layout.phrases import CELL, INK, SHORT, WORD_GAP, Phrases, in_rows, widths
from ocrmypdf_textsr.layout.rule import Rule, thickness
from ocrmypdf_textsr.layout.stacks import Stack, are_amounts
from ocrmypdf_textsr.shapes import Mask
from ocrmypdf_textsr.skew import skew

_WIDE, _GUTTER = 80, 30
_SOLID = 0.87  # of a column's height; sideways or vertical writing fills more
_FILLED = 0.85  # of a column's width, by the usual line of running text
_FEWEST_LINES, _DIGIT = 10, 3
_MARGIN = 8
_OUTER = 2  # rules: above and below a table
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


def _covered(phrases: Phrases, rows: float) -> list[slice]:
    """Where more than that many rows have a phrase."""
    ends = np.bincount(phrases[:, 2])
    cover = (np.bincount(phrases[:, 0], minlength=len(ends)) - ends).cumsum()
    return spans(cover[:, None] > rows, WORD_GAP)


def _columns(phrases: Phrases, rows: int) -> Iterator[_Column]:
    left, _, right, _ = phrases.T
    for x in _covered(phrases, rows / 2):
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


def _numbered(columns: list[_Column], stack: Stack, phrases: Phrases) -> list[_Column]:
    """Line numbers, which unlike bullets differ in width, and the one column of text after them."""
    sizes = widths(phrases[stack.holds(phrases)])
    text = next((column for column in columns[1:3] if column.is_wide), None)
    if not text or len(sizes) < _FEWEST_LINES or np.ptp(np.quantile(sizes, [0.1, 0.9])) < _DIGIT:
        return []
    first, end = columns[0], next(x.stop for x in _covered(phrases, 0) if x.stop > text.left)
    is_own = first.is_short and stack.columns.start <= first.left < stack.columns.stop
    return [first, text._replace(right=end)] if is_own and columns[-1].left < end else []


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


def row_rules(image: Image.Image, inked: Mask, phrases: Phrases, stacks: list[Stack]) -> list[Rule]:
    """A table is a stack of short phrases, with at least one more column beside it."""
    done, found = np.zeros_like(inked), []
    for stack in stacks:
        if done[stack.rows, stack.columns].any():
            continue
        top, bottom = stack.rows.start, stack.rows.stop
        columns = list(_columns(beside := in_rows(phrases, top, bottom), stack.height))
        if table := _table(columns, stack) or _numbered(columns, stack, beside):
            done[top:bottom, table[0].left : table[-1].right] = True
            rules = _between_rows(image, table, stack)
            if table[0].is_wide and len(table) > 2 and len(rules) <= _OUTER:
                rules = _between_rows(image, table[1:], stack)  # that text leaves no room
            found += rules
    return found
