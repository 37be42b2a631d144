"""Measure a page's text and its sharpness in pixels, whatever its dpi tag claims."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrmypdf_textsr.lines import Lines, find_lines, usual_height
from ocrmypdf_textsr.paper import Grey, cell_contrasts, pool

_HALVABLE = 7  # the least x-height that can still be measured at half size
_SMALL_PRINT_STROKES = 6  # in a piece of line; a sliver of a large letter has fewer
_SMALL_PRINT_SHARES = (0.03, 0.12)  # of all strokes, counted from the smallest type up
_OVER_SMALL_PRINT = 1.6  # Tesseract still reads type this much smaller than it would like
_CLEARLY, _LEAST_SIDEWAYS = 5, 10  # times the upright lines' strength, and in itself

_CELL = 6
_WASHED_OUT = 0.14  # of the paper's lightness
_DARK_PAGE = 110  # its median grey
_MOST_LONE_DOTS = 0.05  # of the black pixels; more is dithering, whose dots would pass for letters

_WINDOW = 128
_NATIVE_BAND = 0.36  # cycles a pixel, below which a sharp scan has 80 % of its edge energy


def _small_print(lines: Lines) -> float:
    """The x-height of the smallest type that makes up a real part of the page."""
    order = np.argsort(lines.heights, kind="stable")
    heights, strokes = lines.heights[order], lines.strokes[order]
    is_small = strokes >= _SMALL_PRINT_STROKES
    shares = np.cumsum(strokes[is_small]) / max(1, strokes.sum())
    first, last = shares.searchsorted(_SMALL_PRINT_SHARES)
    last = max(last, first + 3)
    return float(heights[is_small][first:last].mean()) if last < len(shares) else np.inf


class Text(NamedTuple):
    height: float | None
    """The x-height of the page's smaller running text; None if it has none."""
    is_sideways: bool
    """Whether its lines clearly run down the page."""


def measure_text(grey: Grey, *, heed_small_print: bool = False) -> Text:
    """With `heed_small_print`, the height is as low as a footnote under large type needs."""
    upright, sideways = find_lines(grey), find_lines(grey.T)
    rows, columns = len(upright.heights), len(sideways.heights)
    # A table's columns stand out too, but its rows are more.
    odds = np.sqrt(rows / columns) if rows and columns else 1
    is_upright = upright.strength * odds >= sideways.strength
    lines = upright if is_upright else sideways
    height = usual_height(lines.heights)
    if _HALVABLE <= height < 2 * _HALVABLE:
        # In a fine scan, hairlines can split a line of large type in two.
        half = np.asarray(Image.fromarray(grey).reduce(2))
        whole = 2 * usual_height(find_lines(half if is_upright else half.T).heights)
        height = whole if whole > 1.45 * height else height
    if heed_small_print:
        height = min(height, _OVER_SMALL_PRINT * _small_print(lines))
    is_sideways = sideways.strength > max(_LEAST_SIDEWAYS, _CLEARLY * odds * upright.strength)
    return Text(height or None, bool(is_sideways))


def is_washed_out(grey: Grey, height: float) -> bool:
    """Whether all of the page's marks are so faint that a model would erase them."""
    step = max(1, int(height / _CELL))
    sample = grey[::step, ::step]
    contrasts = cell_contrasts(sample, _CELL).astype(np.float32)
    # So weighted, a few black words outvote the grain and the show-through of a whole page.
    above_grain = (contrasts - np.quantile(contrasts, 0.25)).clip(0) ** 2 + 1e-3
    contrast = np.average(contrasts, weights=above_grain)
    if contrast >= _WASHED_OUT * 255:
        return False
    paper = float(np.median(sample))
    return bool(contrast < _WASHED_OUT * (255 - paper if is_negative(grey, height) else paper))


def is_negative(grey: Grey, height: float) -> bool:
    """Whether the page is dark and its marks are light. A dark desk or a shadow is not enough."""
    darkest, usual, lightest = np.quantile(grey[::3, ::3], [0.01, 0.5, 0.99])
    if usual >= _DARK_PAGE or lightest - usual <= 2 * (usual - darkest):
        return False
    cell = round(3 * height)  # it then holds more ground than ink
    means = np.asarray(Image.fromarray(grey).reduce(cell), np.float32)
    above, below = pool(grey, cell, np.maximum) - means, means - pool(grey, cell, np.minimum)
    return bool((above**2).sum() > (below**2).sum())


def is_two_toned(grey: Grey) -> bool:
    """Whether the scan has only black and white."""
    return bool(((grey == 0) | (grey == 255)).all())


def is_thresholded(grey: Grey) -> bool:
    """Whether the scan has only black and white, in strokes and not in a dither's lone dots."""
    if not is_two_toned(grey):
        return False
    black = grey == 0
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
