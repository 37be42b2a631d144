"""Measure how tall a page's text is, in pixels, whatever its dpi tag claims."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ocrmypdf_textsr.paper import Grey

_STRIP_WIDTH = 40  # narrow enough that a skewed line stays a line
_MOST_STRIPS = 24
_REACH = 24  # rows within which a line is compared with its surroundings
_FAINTEST_EDGES = 2.5  # mean grey levels between neighbours, above the paper's own grain


def _lines(grey: Grey) -> tuple[NDArray[np.intp], float]:
    """The heights of horizontal lines of text, and how strongly they stand out.

    Upright strokes crowd into the band between baseline and x-height. Counting edges, not
    darkness, makes the measure blind to paper colour, polarity and horizontal rules.
    """
    width = min(_STRIP_WIDTH, grey.shape[1])
    count = min(_MOST_STRIPS, grey.shape[1] // width)
    lefts = np.linspace(0, grey.shape[1] - width, count).astype(int)
    strips = np.stack([grey[:, left : left + width] for left in lefts]).astype(np.int16)
    edges = np.abs(np.diff(strips)).sum(axis=2, dtype=np.float32) / width
    edges = np.pad(edges, ((0, 0), (1, 1)), "edge")
    edges = (edges[:, :-2] + 4 * edges[:, 1:-1] + edges[:, 2:]) / 6

    around = sliding_window_view(np.pad(edges, ((0, 0), (_REACH,) * 2), "edge"), edges.shape[1], 1)
    peak, valley = around.max(axis=1), around.min(axis=1)
    distinct = peak - valley > np.maximum(_FAINTEST_EDGES, 1.2 * valley)
    level = np.where(distinct, (edges - valley) / np.maximum(peak - valley, 1), 0)
    level = np.pad(level, ((0, 0), (1, 0))).ravel()
    # A line may thin between its serifs, so only a deep dip ends it.
    line = np.cumsum(level < 0.2)
    rows = np.flatnonzero(level > 0.45)
    _, first, counts = np.unique(line[rows], return_index=True, return_counts=True)
    heights = rows[first + counts - 1] - rows[first] + 1
    strength = np.square(np.where(distinct, edges - around.mean(axis=1), 0)).mean()
    return heights[heights > 2], float(strength)


def text_height(grey: Grey) -> float | None:
    """The x-height of the page's smaller running text, upright or sideways; None if it has none."""
    heights, _ = max(_lines(grey), _lines(grey.T), key=lambda found: found[1])
    if len(heights) < 2:
        return None
    heights.sort()
    return float(heights[len(heights) // 5 : len(heights) * 3 // 5 + 1].mean())
