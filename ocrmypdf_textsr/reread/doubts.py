"""Find what a first reading leaves in doubt: unsure words, and ink that it never read."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np
from ocrmypdf import BoundingBox, OcrElement
from PIL import Image

from ocrmypdf_textsr.blocks import marked_blocks
from ocrmypdf_textsr.paper import pool, spread
from ocrmypdf_textsr.planning import TARGET_HEIGHT

_SURE = 0.88
_SURE_OF_NUMBER = 0.96
_UPWARDS = 90
_PADDING = 4
_ROOM = 7  # above and below the words of a strip
_CELL = 2
_UNREAD_HEIGHTS = (0.7 * TARGET_HEIGHT, 4 * TARGET_HEIGHT)
_MOST_UNREAD = 100


@dataclass(frozen=True)
class Doubt:
    """A strip of the page. `top` is at its left end, and it falls by `slope` for each pixel."""

    left: float
    right: float
    top: float
    height: float
    slope: float = 0
    line: OcrElement | None = None
    """None for ink that the first reading missed."""
    words: list[OcrElement] = field(default_factory=list)
    downwards: bool = False
    """The strip runs down the page: `left` and `right` are rows, and `top` is its right edge."""

    def box(self, left: float, right: float) -> BoundingBox:
        """The part of the strip between two places along it."""
        if self.downwards:
            return BoundingBox(self.top - self.height + _PADDING, left, self.top - _PADDING, right)
        top = self.top + self.slope * ((left + right) / 2 - self.left)
        return BoundingBox(left, top + _PADDING, right, top + self.height - _PADDING)


def box_of(element: OcrElement) -> BoundingBox:
    return element.bbox or BoundingBox(0, 0, 0, 0)


def is_number(text: str) -> bool:
    return any(character.isdigit() for character in text)


def is_unsure(word: OcrElement) -> bool:
    return (word.confidence or 0) < (_SURE_OF_NUMBER if is_number(word.text) else _SURE)


def _runs(words: list[OcrElement], height: float) -> Iterator[slice]:
    """Unsure words, joined across a single sure one but not across a wide gap."""
    unsure = [n for n, word in enumerate(words) if is_unsure(word)]
    start = 0
    for k, n in enumerate(unsure):
        ends = k + 1 == len(unsure) or unsure[k + 1] > n + 2
        if ends or box_of(words[n + 1]).left - box_of(words[n]).right > 3 * height:
            yield slice(unsure[start], n + 1)
            start = k + 1


def _is_doubtful_sideways(line: OcrElement) -> bool:
    """It may run downwards, or be a table's column of single digits."""
    return line.textangle == _UPWARDS and bool(line.children) and all(map(is_unsure, line.children))


def _narrowed(doubt: Doubt) -> Doubt:
    """A row of a table is often taller than its words, and takes in pieces of the next rows."""
    boxes = [box_of(word) for word in doubt.words]
    tops = [doubt.top + doubt.slope * ((b.left + b.right) / 2 - doubt.left) for b in boxes]
    above = min(box.top - top for box, top in zip(boxes, tops, strict=True)) - _ROOM
    below = max(box.bottom - top for box, top in zip(boxes, tops, strict=True)) + _ROOM
    above, below = max(0, above), min(doubt.height, below)
    if below - above < 2 * TARGET_HEIGHT:
        return doubt
    return replace(doubt, top=doubt.top + above, height=below - above)


def _in_line(line: OcrElement) -> Iterator[Doubt]:
    box, words = box_of(line), sorted(line.children, key=lambda word: box_of(word).left)
    if _is_doubtful_sideways(line):
        # Tesseract reads every sideways line upwards, and so a downward one upside down.
        left, right, top = box.top - 2 * _PADDING, box.bottom + 2 * _PADDING, box.right + _PADDING
        yield Doubt(left, right, top, box.width + 2 * _PADDING, 0, line, line.children, True)
    if line.textangle or line.baseline is None:
        return  # sideways or vertical writing
    slope = line.baseline.slope
    height = max(box.height - abs(slope) * box.width, median(box_of(w).height for w in words))
    top = box.top - min(0, slope * box.width) - _PADDING
    edges = [(box_of(word).left, box_of(word).right) for word in words]
    for run in _runs(words, height):
        left, right = edges[run.start][0], max(right for _, right in edges[run])
        before = edges[run.start - 1][1] if run.start else -np.inf
        after = edges[run.stop][0] if run.stop < len(words) else np.inf
        left -= np.clip((left - before) / 2, 0, height / 2)
        right += np.clip((after - right) / 2, 0, height / 2)
        at_left = top + slope * (left - box.left)
        yield _narrowed(Doubt(left, right, at_left, height + 2 * _PADDING, slope, line, words[run]))


def _unread(page: OcrElement, image: Image.Image) -> Iterator[Doubt]:
    """Blocks of ink, about as tall as a line of text, that no word covers."""
    inked = pool(np.asarray(image), _CELL, np.minimum) < 128
    lines = (line for line in page.lines if not _is_doubtful_sideways(line))
    for box in (box_of(word) for line in lines for word in line.children):
        left, top, right, bottom = (
            max(0, round(edge / _CELL) + margin)
            for edge, margin in ((box.left, -3), (box.top, -2), (box.right, 3), (box.bottom, 2))
        )
        inked[top:bottom, left:right] = False
    gap = round(TARGET_HEIGHT / _CELL)
    for rows, columns in marked_blocks(spread(inked, 1, np.maximum), gap=2 * gap):
        height = (rows.stop - rows.start - 2) * _CELL
        if _UNREAD_HEIGHTS[0] < height < _UNREAD_HEIGHTS[1] and inked[rows, columns].sum() > gap:
            left, right = columns.start * _CELL - _PADDING, columns.stop * _CELL + _PADDING
            yield Doubt(left, right, (rows.start + 1) * _CELL - _PADDING, height + 2 * _PADDING)


def find_doubts(page: OcrElement, image: Image.Image) -> list[Doubt]:
    """In reading order, and then the widest stretches of unread ink."""
    unread = sorted(_unread(page, image), key=lambda doubt: doubt.left - doubt.right)
    doubts = [doubt for line in page.lines for doubt in _in_line(line)] + unread[:_MOST_UNREAD]
    return [d for d in doubts if d.right > d.left + 1 and d.height < 2 * _UNREAD_HEIGHTS[1]]
