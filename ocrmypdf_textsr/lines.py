"""Find the lines of text in narrow upright strips of a page."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ocrmypdf_textsr.paper import Grey

_STRIP_WIDTH = 40  # narrow enough that a skewed line stays a line
_MOST_STRIPS = 24
_REACH = 24  # rows within which a line is compared with its surroundings
_FAINTEST_EDGES = 2.5  # mean grey levels between neighbours, above the paper's own grain
_LEAST_AGREEMENT = 0.2  # between the halves of a strip: lines run on, and specks do not
_BROAD = 8  # rows
_IN_LINE, _BETWEEN_LINES = 0.45, 0.2
_DOT_PITCH, _TALLEST_DOT = 3, 8  # pixels
_FINE_PITCH = 6  # pixels from stroke to stroke
_TALLEST_LINE = 3  # times that pitch
_FAINTEST_LINE = 0.2  # of the strongest lines; a slanting rule has some edges, but far fewer


class Lines(NamedTuple):
    """Each piece's height and its count of upright strokes, and how strongly they all stand out."""

    heights: NDArray[np.intp]
    strokes: NDArray[np.float64]
    strength: float


def usual_height(heights: NDArray[np.intp]) -> float:
    """That of the smaller running text, or 0 if there is none."""
    if len(heights) < 2:
        return 0
    return float(np.sort(heights)[len(heights) // 5 : len(heights) * 3 // 5 + 1].mean())


def _around(strips: NDArray[np.float32], reach: int = _REACH) -> NDArray[np.float32]:
    """The rows within reach of each row, in (strip, offset, row)."""
    padded = np.pad(strips, ((0, 0), (reach, reach)), "edge")
    return sliding_window_view(padded, strips.shape[1], 1)


def _stroke_starts(rows: NDArray[np.int16]) -> NDArray[np.bool_]:
    """One pixel of each upright stroke, in rows that cross text."""
    rises = np.diff(rows)
    steep = rises > 0.3 * np.quantile(np.append(rises.max(axis=1, initial=0), [0.0]), 0.75)
    starts: NDArray[np.bool_] = steep[:, 1:] & ~steep[:, :-1]
    return starts


def _are_dotted(starts: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which rows have few strokes or strokes at one pitch, as dot leaders do."""
    rows, columns = starts.nonzero()
    follows = rows[1:] == rows[:-1]
    rows, gaps = rows[1:][follows], np.diff(columns)[follows]
    least, most = np.full(len(starts), _STRIP_WIDTH), np.zeros(len(starts), np.intp)
    np.minimum.at(least, rows, gaps)
    np.maximum.at(most, rows, gaps)
    dotted: NDArray[np.bool_] = (least >= _DOT_PITCH) & (most <= least + 1)
    return dotted


def _pieces(
    level: NDArray[np.float32], edges: NDArray[np.float32], starts: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Cut each strip into lines. Its `level` is 0 in its emptiest rows and 1 in its busiest."""
    level, edges = (np.pad(strips, ((0, 0), (1, 0))).ravel() for strips in (level, edges))
    rows, gaps = np.flatnonzero(level > _IN_LINE), np.diff(np.flatnonzero(starts))
    # A line may thin between its serifs, so only a deep dip ends it.
    line = np.cumsum(level < _BETWEEN_LINES)
    if len(gaps) and (pitch := np.median(gaps)) <= _FINE_PITCH:
        # No one line of so small a type is tall, so there any dip does.
        is_tall = np.bincount(line, level > _IN_LINE)[line] > _TALLEST_LINE * pitch
        line = np.cumsum(level < np.where(is_tall, _IN_LINE, _BETWEEN_LINES))
    _, first, counts = np.unique(line[rows], return_index=True, return_counts=True)
    heights = rows[first + counts - 1] - rows[first] + 1
    strokes = np.add.reduceat(starts.sum(axis=1), first) / counts
    peaks = np.maximum.reduceat(edges[rows], first)
    is_text = (heights > 2) & (peaks > _FAINTEST_LINE * np.quantile(np.append(peaks, [0.0]), 0.95))
    is_text &= ~_are_dotted(starts[first + counts // 2]) | (heights > _TALLEST_DOT)
    return heights[is_text], strokes[is_text]


def find_lines(grey: Grey) -> Lines:
    """The horizontal lines of text, a piece for each strip that they cross.

    Upright strokes crowd into the band between baseline and x-height. Counting edges, not
    darkness, makes the measure blind to paper colour, polarity and horizontal rules.
    """
    width = min(_STRIP_WIDTH, grey.shape[1])
    count = min(_MOST_STRIPS, grey.shape[1] // width)
    lefts = np.linspace(0, grey.shape[1] - width, count).astype(int)
    strips = np.stack([grey[:, left : left + width] for left in lefts]).astype(np.int16)
    steps = np.array_split(np.abs(np.diff(strips)), 2, axis=2)
    halves = np.stack([half.sum(axis=2, dtype=np.float32) for half in steps]) / width
    halves = np.pad(halves, ((0, 0), (0, 0), (1, 1)), "edge")
    halves = (halves[..., :-2] + 4 * halves[..., 1:-1] + halves[..., 2:]) / 6
    edges = halves[0] + halves[1]

    around = _around(edges)
    peak, valley = around.max(axis=1), around.min(axis=1)
    distinct = peak - valley > np.maximum(_FAINTEST_EDGES, 1.2 * valley)
    level = np.where(distinct, (edges - valley) / np.maximum(peak - valley, 1), 0)
    heights, strokes = _pieces(level, edges - valley, _stroke_starts(strips[level > _IN_LINE]))

    usual = np.array([_around(half).mean(axis=1) for half in halves])
    left, right = np.where(distinct, halves - usual, 0)
    strength = float((left * right).mean())
    # A photograph has broad bands too, so for those the halves must also be equally busy.
    # That would be too much to ask of a close-set table, whose columns end within a strip.
    if usual_height(heights) >= _BROAD:
        background = usual.mean(axis=0)
    else:  # thin lines must agree themselves, not just the band that they lie in
        background = np.array([_around(half, _BROAD).mean(axis=1) for half in halves])
    left, right = np.where(distinct, halves - background, 0)
    agree = (left * right).mean() > _LEAST_AGREEMENT * (left * left + right * right).mean() / 2
    kept = slice(None if agree else 0)
    return Lines(heights[kept], strokes[kept], strength)
