"""Lift large type off a scan before the model sees it, and put it back interpolated.

To a model of small print, a tall stem is a rule and a thick one a panel, and it erases both.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from ocrmypdf_textsr.large_type import REACH, large_lines
from ocrmypdf_textsr.paper import Grey, spread, to_grey
from ocrmypdf_textsr.shapes import Labels, Mask, Shapes

_LEAST_STROKE = 0.45  # of the line's, in a mark that is lifted with it
_MARK, _GRAIN = 0.35, 0.1  # of the letters' ink
_SMALL, _FINE = 0.35, 2.5  # of their height, and pixels of stroke: small print in a box
_MOST_CLUTTER = 0.1  # of their area; a frame, a stamp or a watermark has more
_LEAST_CONTRAST, _LEAST_CORE = 45, 0.05
_ROUGHEST = 0.4  # of the contrast; a picture's tones vary more
_FRINGE = 2


class Headline(NamedTuple):
    """Black on white, and its place in the scan."""

    image: Image.Image
    left: int
    top: int

    def draw(self, page: Image.Image, scan_size: tuple[int, ...]) -> None:
        zoom = np.tile(np.divide(page.size, scan_size), 2)
        right, bottom = self.left + self.image.width, self.top + self.image.height
        box = (zoom * (self.left, self.top, right, bottom)).round().astype(int).tolist()
        beneath = page.crop(box)
        page.paste(ImageChops.darker(beneath, self.image.resize(beneath.size)), box)


def _tones(piece: Grey, letters: Mask, near: Mask) -> tuple[int, int] | None:
    """The ground's and the letters', if both are even and far apart."""
    around, cores = spread(near, _FRINGE, np.maximum) & ~near, spread(letters, 1, np.minimum)
    if not around.any():
        return None
    is_thin = cores.sum() < _LEAST_CORE * letters.sum()  # then its tone varies with the pixels
    grounds, tones = (
        np.quantile(piece[where], [0.25, 0.5, 0.75], method="nearest").astype(int)
        for where in (around, letters if is_thin else cores)
    )
    least = max(_LEAST_CONTRAST, (np.ptp(grounds) + np.ptp(tones) * (not is_thin)) / _ROUGHEST)
    return (grounds[1], tones[1]) if abs(tones[1] - grounds[1]) >= least else None


def _strangers(marks: Shapes, stroke: float) -> Mask:
    """Which are too thin to belong with the letters, or run out of their area."""
    is_cut = (marks.boxes[:, :2] == 0) | (marks.boxes[:, 2:] == marks.labels.shape[::-1])
    return np.logical_or(is_cut.any(axis=1), marks.strokes < _LEAST_STROKE * stroke)


def _lift(grey: Grey, shapes: Shapes, line: Labels) -> Headline | None:
    """Paint out a line's letters with the tone of their ground."""
    first, last = shapes.boxes[line, :2].min(axis=0), shapes.boxes[line, 2:].max(axis=0)
    reach = np.multiply(REACH, height := np.median(shapes.heights[line])).astype(int)
    left, top, right, bottom = np.clip([*first - reach, *last + reach], 0, None).tolist()
    piece = grey[top:bottom, left:right]
    letters = np.isin(shapes.labels[top:bottom, left:right], line)
    near = spread(letters, _FRINGE, np.maximum)
    if not (tones := _tones(piece, letters, near)):
        return None
    ground, tone = tones
    ink = np.subtract(piece, ground, dtype=np.float32) / float(tone - ground)
    marks = Shapes.of(ink > _MARK)
    others = marks.pixels & ~near
    strangers = others & _strangers(marks, float(np.median(shapes.strokes[line])))[marks.labels]
    small_print = (marks.heights < _SMALL * height) & (marks.strokes < _FINE)
    within = np.s_[first[1] - top : last[1] - top, first[0] - left : last[0] - left]
    clutter = strangers | (others & small_print[marks.labels]) if len(line) > 1 else others
    if clutter[within].sum() > _MOST_CLUTTER * letters.sum():
        return None
    lifted = spread(marks.pixels & ~strangers, _FRINGE, np.maximum)
    lifted[within] = True  # with hairlines too faint to count as marks
    lifted &= near | ~spread(strangers, _FRINGE, np.maximum)
    piece[lifted] = ground
    return Headline(Image.fromarray(to_grey(ink * (lifted & (ink > _GRAIN)))), left, top)


def lift_headlines(grey: Grey, shapes: Shapes) -> list[Headline]:
    """Take the large type out of `grey`, in place. `shapes` are its own, with their holes."""
    return [found for line in large_lines(shapes) if (found := _lift(grey, shapes, line))]
