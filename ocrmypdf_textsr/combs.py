"""Paint out rows of small boxes, such as a form has for the digits of a number.

So close to the digits, a network takes the sides for letters, and so does Tesseract.
"""

import numpy as np

from ocrmypdf_textsr.paper import Grey, spread
from ocrmypdf_textsr.shapes import Shapes

_SHORTEST, _TALLEST = 13, 45  # pixels
_OVER_TEXT = 1.75  # x-heights; a square zero is shorter
_NARROWEST, _LONGEST = 0.55, 40  # of the height
_FULLEST = 0.7  # of its box; a banner fills more
_SHORTEST_ROW = 3  # heights
_LEAST_SIDES = 0.9  # of its ink; a tight banner has more between its letters
_MOSTLY = 0.8  # of a row; some letters are boxes too
_STRAIGHT = 0.4  # of the height, each way: longer than any stroke inside


def _erase_sides(grey: Grey, shapes: Shapes, label: int, paper: int) -> None:
    """Digits that touch the box stay."""
    left, top, right, bottom = shapes.boxes[label]
    area = np.s_[max(0, top - 1) : bottom + 1, max(0, left - 1) : right + 1]
    own = shapes.labels[area] == label
    down, across = (int(_STRAIGHT * size) for size in (bottom - top, right - left))
    upright, level = (
        spread(spread(own, (y, x), np.minimum), (y + 1, x + 1), np.maximum)
        for y, x in ((down, 0), (0, min(down, across)))
    )
    level[len(own) // 4 : -(len(own) // 4)] = False
    if (sides := upright | level)[own].mean() >= _LEAST_SIDES:
        grey[area][sides & (own | ~shapes.pixels[area])] = paper


def erase_combs(grey: Grey, shapes: Shapes, paper: int, text_height: float) -> None:
    """In place. `shapes` are those of `grey`."""
    heights, widths = shapes.heights, shapes.widths
    fits = shapes.are_dark & (heights >= max(_SHORTEST, _OVER_TEXT * text_height))
    fits &= heights <= _TALLEST
    fits &= (widths >= _NARROWEST * heights) & (widths <= _LONGEST * heights)
    for run in shapes.runs(np.flatnonzero(fits), 0.5):
        height = heights[run].max(initial=0)
        row = run[heights[run] >= _MOSTLY * height]
        if (length := widths[row].sum()) > _SHORTEST_ROW * height:
            boxes = [n for n in row if shapes.fills[n] < _FULLEST and shapes.is_frame(n)]
            if widths[boxes].sum() >= _MOSTLY * length:
                for label in boxes:
                    _erase_sides(grey, shapes, label, paper)
