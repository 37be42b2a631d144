"""Find runs of shapes that look like large letters, dark or light."""

from collections.abc import Iterator

import numpy as np

from ocrmypdf_textsr.shapes import Labels, Shapes

REACH = (0.7, 0.3)
"""Heights, across and down, to a line's other letters and accents."""

_SHORT, _TALL, _TALLEST = 14, 23, 600  # pixels: all letters, the taller ones, and the limit
_BESIDE_TALLEST = 0.45  # of its height
_LONGEST = 12  # heights; letters may be joined
_SOLID = 0.75  # of its box; a bar or a blot fills more than most letters
_STOUT = 3.5  # strokes to a letter's height
_SLIM, _THINNEST = 24, 1.6  # the same, and pixels; only a straight row of letters may be finer
_ROW, _SLIM_IN_ROW = 3, 80
_ALIKE = 0.1  # in area and width; a row of rings or boxes is a pattern
_ON_BASELINE = 0.08  # of the height
_TALL_ALONE, _SLIM_ALONE, _SOLID_ALONE = 30, 12, 0.6


def _is_text(shapes: Shapes, line: Labels, is_dark: bool) -> bool:
    """Unlike a barcode, a row of boxes, a signature or most logos."""
    heights, strokes, fills = shapes.heights[line], shapes.strokes[line], shapes.fills[line]
    if np.quantile(heights, 0.7) < _TALL:  # two lines of small type may touch
        return False
    is_drawn = (fills < _SOLID) & ~np.array([shapes.is_frame(label) for label in line])
    is_firm = is_drawn & (strokes >= _THINNEST) & (heights <= _SLIM * strokes)
    if len(line) == 1:  # a light one may be the hole in an A
        is_sure = is_firm & (fills < _SOLID_ALONE) & (heights <= _SLIM_ALONE * strokes)
        return is_dark and bool(is_sure[0] and heights[0] >= _TALL_ALONE)
    sizes = np.array([shapes.areas[line], shapes.widths[line]])
    if len(line) >= _ROW and (abs(sizes.T / np.median(sizes, 1) - 1) < _ALIKE).all(1).mean() > 0.8:
        return False
    lefts, _, _, bottoms = shapes.boxes[line].T
    steps = abs(np.diff(bottoms[np.argsort(lefts)])) <= _ON_BASELINE * heights.max()
    is_row = (is_drawn & (heights <= _SLIM_IN_ROW * strokes)).sum() >= _ROW and steps.mean() >= 0.5
    return bool(3 * is_drawn.sum() >= len(line) and (is_row or is_firm.sum() > 1))


def large_lines(shapes: Shapes) -> Iterator[Labels]:
    """Light ones come first, as a banner with its letters still on is much like a letter."""
    heights, widths = shapes.heights, shapes.widths
    is_letter = (heights >= _SHORT) & (heights <= _TALLEST) & (widths <= _LONGEST * heights)
    is_letter &= (shapes.fills < _SOLID) | (widths < heights)
    for tone in (False, True):
        left = is_letter & (shapes.are_dark == tone)
        while (heights[left] >= _TALL).any():
            left &= heights >= _STOUT * shapes.strokes
            for run in shapes.runs(np.flatnonzero(left), REACH[0]):
                tallest = heights[run].max(initial=0)
                line = run[heights[run] >= _BESIDE_TALLEST * tallest]
                left[line] = False  # the rest may be lines of their own beside a picture
                if tallest >= _TALL and _is_text(shapes, line, tone):
                    yield line
