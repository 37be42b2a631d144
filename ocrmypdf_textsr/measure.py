"""Measure a page's text and its sharpness in pixels, whatever its dpi tag claims."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr.paper import Grey

_STRIP_WIDTH = 40  # narrow enough that a skewed line stays a line
_MOST_STRIPS = 24
_REACH = 24  # rows within which a line is compared with its surroundings
_FAINTEST_EDGES = 2.5  # mean grey levels between neighbours, above the paper's own grain
_LEAST_AGREEMENT = 0.2  # between the halves of a strip: lines run on, and specks do not
_BROAD = 8  # rows
_IN_LINE, _BETWEEN_LINES = 0.45, 0.2
_FINE_PITCH = 6  # pixels from stroke to stroke
_TALLEST_LINE = 3  # times that pitch
_FAINTEST_LINE = 0.2  # of the strongest lines; a slanting rule has some edges, but far fewer
_HALVABLE = 7  # the least x-height that can still be measured at half size

_MOST_LONE_DOTS = 0.05  # of the black pixels; more is dithering, whose dots would pass for letters

_WINDOW = 128
_NATIVE_BAND = 0.36  # cycles a pixel, below which a sharp scan has 80 % of its edge energy


def _around(strips: NDArray[np.float32]) -> NDArray[np.float32]:
    """The rows within reach of each row, in (strip, offset, row)."""
    padded = np.pad(strips, ((0, 0), (_REACH,) * 2), "edge")
    return sliding_window_view(padded, strips.shape[1], 1)


def _stroke_pitch(rows: NDArray[np.int16]) -> float:
    """The usual distance from one upright stroke to the next, in rows that cross text."""
    rises = np.diff(rows)
    steep = rises > 0.3 * np.quantile(np.append(rises.max(axis=1, initial=0), [0.0]), 0.75)
    gaps = np.diff(np.flatnonzero(steep[:, 1:] & ~steep[:, :-1]))
    return float(np.median(gaps)) if len(gaps) else np.inf


def _heights(
    level: NDArray[np.float32], edges: NDArray[np.float32], pitch: float
) -> NDArray[np.intp]:
    """The lines in each strip, whose `level` is 0 in its emptiest rows and 1 in its busiest."""
    level, edges = (np.pad(strips, ((0, 0), (1, 0))).ravel() for strips in (level, edges))
    rows = np.flatnonzero(level > _IN_LINE)
    # A line may thin between its serifs, so only a deep dip ends it.
    line = np.cumsum(level < _BETWEEN_LINES)
    if pitch <= _FINE_PITCH:  # no one line of so small a type is tall, so there any dip does
        is_tall = np.bincount(line, level > _IN_LINE)[line] > _TALLEST_LINE * pitch
        line = np.cumsum(level < np.where(is_tall, _IN_LINE, _BETWEEN_LINES))
    _, first, counts = np.unique(line[rows], return_index=True, return_counts=True)
    heights = rows[first + counts - 1] - rows[first] + 1
    peaks = np.maximum.reduceat(edges[rows], first)
    is_text = peaks > _FAINTEST_LINE * np.quantile(np.append(peaks, [0.0]), 0.95)
    return heights[(heights > 2) & is_text]


def _lines(grey: Grey) -> tuple[NDArray[np.intp], float]:
    """The heights of horizontal lines of text, and how strongly they stand out.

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
    heights = _heights(level, edges - valley, _stroke_pitch(strips[level > _IN_LINE]))

    usual = np.array([_around(half).mean(axis=1) for half in halves])
    left, right = np.where(distinct, halves - usual, 0)
    strength = float((left * right).mean())
    # A photograph has broad bands too, so for those the halves must also be equally busy.
    # That would be too much to ask of a close-set table, whose columns end within a strip.
    if _smaller_text(heights) >= _BROAD:
        left, right = np.where(distinct, halves - usual.mean(axis=0), 0)
    agree = (left * right).mean() > _LEAST_AGREEMENT * (left * left + right * right).mean() / 2
    return heights if agree else heights[:0], strength


def _smaller_text(heights: NDArray[np.intp]) -> float:
    if len(heights) < 2:
        return 0
    return float(np.sort(heights)[len(heights) // 5 : len(heights) * 3 // 5 + 1].mean())


def text_height(grey: Grey) -> float | None:
    """The x-height of the page's smaller running text, upright or sideways; None if it has none."""
    (upright, upright_strength), (sideways, sideways_strength) = _lines(grey), _lines(grey.T)
    if len(upright) and len(sideways):  # a table's columns stand out too, but its rows are more
        upright_strength *= np.sqrt(len(upright) / len(sideways))
    is_upright = upright_strength >= sideways_strength
    height = _smaller_text(upright if is_upright else sideways)
    if _HALVABLE <= height < 2 * _HALVABLE:
        # In a fine scan, hairlines can split a line of large type in two.
        half = np.asarray(Image.fromarray(grey).reduce(2))
        whole = 2 * _smaller_text(_lines(half if is_upright else half.T)[0])
        height = whole if whole > 1.45 * height else height
    return height or None


def is_thresholded(grey: Grey) -> bool:
    """Whether the scan has only black and white, in strokes and not in a dither's lone dots."""
    black = grey == 0
    if not (black | (grey == 255)).all():
        return False
    touched = black[:-2, 1:-1] | black[2:, 1:-1] | black[1:-1, :-2] | black[1:-1, 2:]
    return bool((black[1:-1, 1:-1] & ~touched).sum() < _MOST_LONE_DOTS * black.sum())


def softness(grey: Grey) -> float:
    """How many times the picture could be shrunk and keep its edges: about 1 if it is sharp."""
    height, width = grey.shape
    if width <= _WINDOW:
        return 1
    rows = np.diff(grey[:: 1 + height // 200].astype(np.float32))
    pieces = rows[:, : (width - 1) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
    energy = np.square(pieces).sum(axis=1)
    busy = pieces[energy >= np.quantile(energy, 0.7)] * np.hanning(_WINDOW)
    power = np.cumsum(np.square(np.abs(np.fft.rfft(busy))).sum(axis=0))
    band = np.interp(0.8 * power[-1], power, np.fft.rfftfreq(_WINDOW) + 0.5 / _WINDOW)
    return float(_NATIVE_BAND / band)
