"""Lift large type off a scan before the model sees it, and put it back interpolated.

To a model of small print, a tall stem is a rule and a thick one a panel, and it erases both.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from ocrmypdf_textsr.paper import Grey, Ink, spread, to_grey
from ocrmypdf_textsr.shapes import Labels, Mask, Shapes

_LEVELS = (0.75, 0.4)  # of the paper's; each sets some letters apart from their ground
_SHORT, _TALL = (14, 1.5), (24, 2.0)  # pixels and x-heights, of all letters and of one
_TALLEST = 600
_LONGEST = 12  # heights; letters may be joined
_THINNEST = 1.6  # pixels
_SLIM, _STOUT = 24, 3.5  # strokes to a letter's height
_SOLID = 0.75  # of its box; a bar or a blot fills more than most letters
_SLIM_ALONE, _SOLID_ALONE = 12, 0.6
_REACH = (0.7, 0.3)  # heights, across and down, to a line's other letters and accents
_LEAST_STROKE = 0.45  # of the line's, in such a neighbour
_MARK, _GRAIN = 0.35, 0.1  # of the letters' ink
_MOST_CLUTTER = 0.1  # of their area; a frame, a stamp or a watermark has more
_LEAST_CONTRAST = 45
_ROUGHEST = 0.22  # of the contrast; a picture's tones vary more
_CELL, _FRINGE = 4, 2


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


def _runs(shapes: Shapes, letters: Labels) -> list[Labels]:
    """Those shapes, in groups that stand side by side."""
    reach = np.outer(shapes.heights[letters], (-_REACH[0], 0.3, _REACH[0], -0.3))
    cells = ((shapes.boxes[letters] + reach).clip(0) // _CELL).astype(int)
    runs = np.zeros(np.array(shapes.labels.shape) // _CELL + 1, bool)
    for left, top, right, bottom in cells.tolist():
        runs[top:bottom, left:right] = True
    owners = Shapes.of(runs).labels[cells[:, 1], cells[:, 0]]
    order = np.argsort(owners, kind="stable")
    return np.split(letters[order], np.flatnonzero(np.diff(owners[order])) + 1)


def _lines(is_dark: Mask, text_height: float) -> Iterator[tuple[Shapes, Labels]]:
    """Each run of dark shapes, or of light ones, that could be large letters."""
    shapes = Shapes.of(is_dark + np.uint8(1))
    heights, widths = shapes.heights, shapes.widths
    short, tall = (max(pixels, ratio * text_height) for pixels, ratio in (_SHORT, _TALL))
    is_letter = (heights >= short) & (heights <= _TALLEST) & (widths <= _LONGEST * heights)
    is_drawn = shapes.areas < _SOLID * heights * widths
    is_letter &= is_drawn | (widths < heights)
    if not (is_letter & (heights >= tall)).any():
        return
    slimness = heights / np.maximum(shapes.strokes, 1e-3)
    is_letter &= (shapes.strokes >= _THINNEST) & (slimness <= _SLIM) & (slimness >= _STOUT)
    is_sure = (shapes.areas < _SOLID_ALONE * heights * widths) & (slimness <= _SLIM_ALONE)
    tones = np.zeros(len(heights), bool)
    tones[shapes.labels[:: int(short)]] = is_dark[:: int(short)]
    for tone in (~tones, tones):  # light first: a banner with its letters still on is much like one
        if (is_letter & tone & (heights >= tall)).any():
            for line in _runs(shapes, np.flatnonzero(is_letter & tone)):
                drawn = is_drawn[line].sum()
                is_text = 3 * drawn >= len(line) and (drawn > 1 or is_sure[line].any())
                if is_text and heights[line].max() >= tall:
                    yield shapes, line


def _tones(piece: Grey, letters: Mask) -> tuple[int, float] | None:
    """The ground's and the letters', if both are even and far apart."""
    near = spread(letters, _FRINGE, np.maximum)
    around, cores = spread(near, _FRINGE, np.maximum) & ~near, spread(letters, 1, np.minimum)
    if not around.any():
        return None
    grounds, tones = (
        np.quantile(piece[where], [0.25, 0.5, 0.75], method="nearest").astype(int)
        for where in (around, cores if cores.any() else letters)
    )
    least = max(_LEAST_CONTRAST, (np.ptp(grounds) + np.ptp(tones)) / _ROUGHEST)
    return (grounds[1], tones[1]) if abs(tones[1] - grounds[1]) >= least else None


def _strangers(ink: Ink, stroke: float) -> Mask:
    """Marks that are too thin to belong with the letters, or that run out of their area."""
    marks = Shapes.of(ink > _MARK)
    is_cut = (marks.boxes[:, :2] == 0) | (marks.boxes[:, 2:] == ink.shape[::-1])
    is_strange = is_cut.any(axis=1) | (marks.strokes < _LEAST_STROKE * stroke)
    strangers: Mask = is_strange[marks.labels] & (marks.labels > 0)
    return strangers


def _lift(grey: Grey, shapes: Shapes, line: Labels) -> Headline | None:
    """Paint out a line's letters with the tone of their ground."""
    first, last = shapes.boxes[line, :2].min(axis=0), shapes.boxes[line, 2:].max(axis=0)
    reach = np.multiply(_REACH, np.median(shapes.heights[line])).astype(int)
    left, top, right, bottom = np.clip([*first - reach, *last + reach], 0, None).tolist()
    piece = grey[top:bottom, left:right]
    letters = np.isin(shapes.labels[top:bottom, left:right], line)
    if not (tones := _tones(piece, letters)):
        return None
    ground, tone = tones
    ink = np.subtract(piece, ground, dtype=np.float32) / float(tone - ground)
    near = spread(letters, _FRINGE, np.maximum)
    strangers = _strangers(ink, float(np.median(shapes.strokes[line]))) & ~near
    within = np.s_[first[1] - top : last[1] - top, first[0] - left : last[0] - left]
    clutter = strangers if len(line) > 1 else (ink > _MARK) & ~near
    if clutter[within].sum() > _MOST_CLUTTER * letters.sum():
        return None
    lifted = spread((ink > _MARK) & ~strangers, _FRINGE, np.maximum)
    lifted[within] = True  # with hairlines too faint to count as marks
    lifted &= near | ~spread(strangers, _FRINGE, np.maximum)
    piece[lifted] = ground
    return Headline(Image.fromarray(to_grey(ink * (lifted & (ink > _GRAIN)))), left, top)


def lift_headlines(grey: Grey, text_height: float) -> tuple[Grey, list[Headline]]:
    """The scan without its large type, dark or light, and that type."""
    grey, headlines = grey.copy(), []
    paper = np.quantile(grey[::7, ::7], 0.8)
    for level in _LEVELS:
        lines = _lines(grey < np.uint8(level * paper), text_height)
        headlines += filter(None, (_lift(grey, *line) for line in lines))
    return grey, headlines
