"""Turn light print on a dark bar or panel into dark print on paper.

A network can do that itself, but it then draws the letters pale and blurred.
"""

import math

import cc3d
import numpy as np
from PIL import Image, ImageFilter

from ocrmypdf_textsr.lines import find_lines
from ocrmypdf_textsr.paper import Grey, spread
from ocrmypdf_textsr.shapes import Mask, Shapes

_DARK = 0.62  # of the paper's lightness
_STROKE, _BLURRED_WORD = 0.25, 0.6  # x-heights, from the middle to the edge
_SMALLEST = (1, 2.5)  # x-heights from a panel's middle, down and across
_RUNS_ON = 0.6  # of its height; so much beside it means that only a part was found
_GROUND_SHARES = (0.55, 0.995)  # of its area; bold type has less, and a bare bar more
_EVEN, _MOSTLY = 0.15, 0.8  # how far its height may vary, and in what share of its columns
_ROUGHEST = 0.3  # of its contrast with the paper; a picture's tones vary more, as does dark print
_CLEAR_LINES = 20.0  # their strength; specks have under 10


def _filled(dark: Mask, height: float) -> Mask:
    """With the light shapes that are thin all over. Paper is not, nor is a table's cell."""
    seal = 0, math.ceil(_STROKE * height)  # a letter may touch its panel's edge
    sealed = spread(spread(dark, seal, np.maximum), seal, np.minimum)
    labels = cc3d.connected_components(~sealed, connectivity=4)
    is_wide = np.zeros(labels.max() + 1, bool)
    is_wide[labels[~spread(dark, math.ceil(_BLURRED_WORD * height), np.maximum)]] = True
    filled: Mask = ~is_wide[labels]
    return filled


def _ground(piece: Grey, panel: Mask, paper: int) -> int | None:
    """The panel's tone, if it is an even bar or box with only lighter marks on it."""
    heights = panel.sum(axis=0)
    is_even = abs(heights / np.median(heights[heights > 0]) - 1) <= _EVEN
    least, most = _GROUND_SHARES
    if is_even.mean() < _MOSTLY or not least < (piece[panel] < _DARK * paper).mean() < most:
        return None
    levels = np.asarray(Image.fromarray(piece).filter(ImageFilter.BoxBlur(0.5)))[panel]
    darkest, ground = np.quantile(levels, [0.005, 0.3], method="nearest").tolist()
    return ground if ground - darkest < _ROUGHEST * (paper - ground) else None


def _inverted(piece: Grey, panel: Mask, ground: int, paper: int) -> Grey:
    """All else becomes paper, as do its blurred edge and the gaps between its cells."""
    is_gap = ~(panel & (piece < _DARK * paper)).any(axis=0)
    levels = paper * (paper - piece.astype(np.float32)) / (paper - ground)
    inside = spread(panel & ~is_gap, 1, np.minimum)
    return np.where(inside, levels.clip(0, 255).round(), paper).astype(np.uint8)


def _has_lines(text: Grey, paper: int, reach: tuple[int, int]) -> bool:
    """Unlike a speckled border. A long bar may hold one word, so bare stretches do not count."""
    down, across = reach
    is_marked = spread(text.min(axis=0, keepdims=True) < _DARK * paper, (0, across), np.maximum)[0]
    marked = np.pad(text[:, is_marked], ((down, down), (across, across)), constant_values=paper)
    return find_lines(marked).strength > _CLEAR_LINES


def invert_panels(grey: Grey, paper: int, height: float) -> None:
    """In place. `height` is the x-height of the page's text."""
    down, across = reach = math.floor(_SMALLEST[0] * height), math.floor(_SMALLEST[1] * height)
    darkest = np.asarray(Image.fromarray(grey).reduce((across + 1, down + 1))).min()
    if darkest >= _DARK * paper:
        return
    filled = _filled(grey < _DARK * paper, height)
    shapes = Shapes.of(spread(spread(filled, reach, np.minimum), reach, np.maximum))
    for label, (left, top, right, bottom) in enumerate(shapes.boxes[1:].tolist(), 1):
        beside = filled[top:bottom, :left][:, -across:], filled[top:bottom, right:][:, :across]
        if max(end.sum() for end in beside) > _RUNS_ON * across * shapes.areas[label] / (
            right - left
        ):
            continue
        area = np.s_[max(0, top - 1) : bottom + 1, max(0, left - 1) : right + 1]
        piece, panel = grey[area], shapes.labels[area] == label
        if (ground := _ground(piece, panel, paper)) is None:
            continue
        text = _inverted(piece, panel, ground, paper)
        if _has_lines(text, paper, reach):
            np.copyto(piece, text, where=spread(panel, 1, np.maximum))
