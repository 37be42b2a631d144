"""Turn the print on a dark bar or panel, light or dark, into dark print on paper.

A network can do that itself, but it then draws the letters pale and blurred.
"""

import math
from collections.abc import Iterator

import cc3d
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ocrmypdf_textsr.lines import find_lines
from ocrmypdf_textsr.paper import Grey, spread
from ocrmypdf_textsr.shapes import Mask, Shapes

_LEVELS = (0.62, 0.76)  # of the paper's lightness; a panel near one of them shows at the other
_STROKE, _BLURRED_WORD = 0.25, 0.6  # x-heights, from the middle to the edge
_SMALLEST = (1, 2.5)  # x-heights from a panel's middle, down and across
_CELL = (2, 0.45)  # x-heights across and down; five by five of them make a short bar
_RUNS_ON = 0.6  # of its height; so much beside it means that only a part was found
_LEAST_GROUND = 0.55  # of its area; bold type has less
_EVEN, _MOSTLY = 0.15, 0.8  # how far its height may vary, and in what share of its columns
_ROUGHEST = 0.3  # of its contrast with the paper; a picture's tones vary more
_DARKEST_TINT = 0.25  # of the paper's lightness, under dark print
_FEWEST_STROKES, _MOST_AT_RIM = 14, 0.08  # of the print on a panel
_PRINT, _CLEAR_LINES = 0.62, 20.0  # its lightness and its lines' strength; specks have under 10


def _has_dark_stretch(dark: Mask, height: float) -> bool:
    """A quick test that most pages fail: somewhere, a short bar's area is mostly dark."""
    across, down = (max(1, round(share * height)) for share in _CELL)
    cells = Image.fromarray(dark * np.uint8(255)).reduce((across, down))
    shares = np.asarray(cells, np.float32) / 255
    return bool(spread(shares, (2, 2), np.add).max() > 25 * _LEAST_GROUND)


def _filled(dark: Mask, height: float) -> Mask:
    """With the light shapes that are thin all over. Paper is not, nor is a table's cell."""
    seal = 0, math.ceil(_STROKE * height)  # a letter may touch its panel's edge
    sealed = spread(spread(dark, seal, np.maximum), seal, np.minimum)
    labels = cc3d.connected_components(~sealed, connectivity=4)
    is_wide = np.zeros(labels.max() + 1, bool)
    is_wide[labels[~spread(dark, math.ceil(_BLURRED_WORD * height), np.maximum)]] = True
    filled: Mask = ~is_wide[labels]
    return filled


def _panels(dark: Mask, height: float) -> Iterator[tuple[tuple[slice, slice], Mask]]:
    """Each whole bar or box of even height: an area a pixel larger, and its mask in that."""
    if not _has_dark_stretch(dark, height):
        return
    reach = math.floor(_SMALLEST[0] * height), (across := math.floor(_SMALLEST[1] * height))
    filled = _filled(dark, height)
    if not (cores := spread(filled, reach, np.minimum)).any():
        return
    shapes = Shapes.of(spread(cores, reach, np.maximum))
    for label, (left, top, right, bottom) in enumerate(shapes.boxes[1:].tolist(), 1):
        area = np.s_[max(0, top - 1) : bottom + 1, max(0, left - 1) : right + 1]
        panel = shapes.labels[area] == label
        heights = panel.sum(axis=0)
        usual = np.median(heights[heights > 0])
        ends = filled[top:bottom, :left][:, -across:], filled[top:bottom, right:][:, :across]
        is_whole = all(end.sum() <= _RUNS_ON * across * usual for end in ends)
        is_even = (abs(heights / usual - 1) <= _EVEN).mean() >= _MOSTLY
        if is_whole and is_even and dark[area][panel].mean() > _LEAST_GROUND:
            yield area, panel


def _on_paper(piece: Grey, inside: Mask, paper: int) -> NDArray[np.float32] | None:
    """The same print, if the ground is even and the marks are all lighter or all darker."""
    smooth = np.asarray(Image.fromarray(piece).filter(ImageFilter.BoxBlur(0.5)))[inside]
    darkest, low, high, lightest = np.quantile(smooth, [0.005, 0.3, 0.7, 0.995]).tolist()
    levels: NDArray[np.float32] = piece * np.float32(paper)
    if lightest - high > low - darkest:
        is_even = low - darkest < _ROUGHEST * (paper - low)
        return (paper**2 - levels) / (paper - low) if is_even else None
    is_tint = high > _DARKEST_TINT * paper and lightest - high < _ROUGHEST * (paper - high)
    return levels / high if is_tint else None


def _is_a_heavy_word(text: Grey, inside: Mask, paper: int) -> bool:
    """Its gaps pass for light letters, but they are few, or they reach its top and bottom."""
    marks, rim = text < _PRINT * paper, inside & ~spread(inside, (1, 0), np.minimum)
    strokes = (marks[:, 1:] > marks[:, :-1]).sum(axis=1).max()
    return bool(strokes < _FEWEST_STROKES or marks[rim].sum() > _MOST_AT_RIM * rim.sum())


def _has_lines(text: Grey, paper: int, height: float) -> bool:
    """Unlike a speckled border. A long bar may hold one word, so bare stretches do not count."""
    margin = math.ceil(height)
    is_marked = text.min(axis=0, keepdims=True) < _PRINT * paper
    marked = text[:, spread(is_marked, (0, 2 * margin), np.maximum)[0]]
    return find_lines(np.pad(marked, margin, constant_values=paper)).strength > _CLEAR_LINES


def clear_panels(grey: Grey, paper: int, height: float) -> None:
    """In place. `height` is the x-height of the page's text."""
    for level in _LEVELS:
        dark = grey < math.ceil(level * paper)
        for area, panel in _panels(dark, height):
            # Its edge is blurred, and its cells may have gaps between them.
            inside = spread(panel & (panel & dark[area]).any(axis=0), 1, np.minimum)
            if not inside.any() or (levels := _on_paper(grey[area], inside, paper)) is None:
                continue
            text = np.where(inside, levels.clip(0, 255).round(), paper).astype(np.uint8)
            if not _is_a_heavy_word(text, inside, paper) and _has_lines(text, paper, height):
                np.copyto(grey[area], text, where=spread(panel, 1, np.maximum))
