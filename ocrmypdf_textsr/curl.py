"""Straighten lines that curve, as they do into a book's gutter.

Tesseract cuts such lines apart, or runs one into the next. Each line is laid on the straight line
that fits it best. A text layer's lines are straight in any case, so no word needs to be put back.
"""

from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr.blocks import spans
from ocrmypdf_textsr.paper import spread

_STRIP, _ROWS = 24, 2  # pixels that are averaged across and down
_BAND = 24  # such rows, to a cell
_REACH = (2, 1)  # cells down and across; slopes are averaged over that, twice
_FAINT = 0.03  # of the evidence in running text; where there is less, lines slope as the page's do
_BLANK = 0.03  # of that again: the say that blank paper has in a fit
_ROUNDS = 8
_LEAST_BEND = 1.3  # pixels, root mean square
_GUTTER = 0.15  # of the evidence in the fullest strip
_AFAR, _LEAST_GAIN = 6, 0.035  # strips, and what following the curl must add to their agreement

type _Field = NDArray[np.float32]


def _profiles(image: Image.Image) -> _Field:
    """For each upright strip, how much darker each row is than those around it."""
    light = np.asarray(image.reduce((_STRIP, _ROWS)), np.float32)
    ink = np.pad(255 - light, ((0, -len(light) % _BAND), (0, 0)))
    return spread(ink, (1, 0), np.add) / 3 - spread(ink, (6, 0), np.add) / 13


def _followed(profiles: _Field, drops: _Field) -> _Field:
    """The profiles with each cell raised by its drop, in rows."""
    height, width = profiles.shape
    each = Image.fromarray(drops).resize((width, height), Image.Resampling.BILINEAR)
    rows = (np.arange(height, dtype=np.float32)[:, None] + np.asarray(each)).clip(0, height - 1.01)
    above = rows.astype(np.intp) * width + np.arange(width)
    upper, lower = profiles.take(above), profiles.take(above + width)
    followed: _Field = upper + (lower - upper) * (rows - np.floor(rows))
    return followed


def _nearby(values: _Field) -> _Field:
    cells = values.reshape(-1, _BAND, values.shape[1]).sum(axis=1)
    return spread(spread(cells, _REACH, np.add), _REACH, np.add)


def _falls(profiles: _Field) -> tuple[_Field, _Field]:
    """How far each cell's lines lie below those on its left, and the evidence for that."""
    steps = np.gradient(profiles, axis=0)
    lags = _nearby(profiles[:, :-1] * steps[:, 1:] - steps[:, :-1] * profiles[:, 1:]) / 2
    evidence = _nearby(abs(steps[:, :-1] * steps[:, 1:])) + 1
    faint = _FAINT * np.quantile(evidence, 0.98)
    falls = (lags + faint * lags.sum() / evidence.sum()) / (evidence + faint)
    first = ((0, 0), (1, 0))
    return np.pad(falls, first, "edge"), np.pad(evidence + _BLANK * faint, first, "edge")


def _chords(drops: _Field, weights: _Field, knots: list[int]) -> _Field:
    """The best fit to each row of cells that is straight between `knots`."""
    strips = np.arange(drops.shape[1])
    tents = np.array([np.interp(strips, knots, peak) for peak in np.eye(len(knots))], np.float32)
    weighted = tents * weights[:, None]
    heights = np.linalg.solve(weighted @ tents.T, weighted @ drops[..., None])
    chords: _Field = heights[..., 0] @ tents
    return chords


def _knots(profiles: _Field) -> list[int]:
    """Where the image and its gutters begin and end: each page of a spread has its own slope."""
    fullness = abs(profiles).sum(axis=0)
    columns = spans((fullness > _GUTTER * fullness.max())[:, None])
    gutters = ((left.stop - 1, right.start) for left, right in pairwise(columns))
    return sorted({0, *chain(*gutters), len(fullness) - 1})


def _agreement(profiles: _Field) -> float:
    """About 0.6 for running text."""
    return float((profiles[:, :-_AFAR] * profiles[:, _AFAR:]).sum() / ((profiles**2).sum() + 1))


@dataclass(frozen=True)
class Curl:
    drops: _Field
    """How many pixels below its straight line the text of each cell lies."""

    def undo(self, image: Image.Image) -> None:
        """In place."""
        drops = np.pad(self.drops, 1, "edge")
        ys, xs = (
            (side * np.arange(count) - side // 2).clip(0)
            for side, count in zip((_BAND * _ROWS, _STRIP), drops.shape, strict=True)
        )
        corners = np.dstack(np.broadcast_arrays(xs, ys[:, None] + drops))
        quads = np.dstack([corners[:-1, :-1], corners[1:, :-1], corners[1:, 1:], corners[:-1, 1:]])
        boxes = np.dstack(np.broadcast_arrays(xs[:-1], ys[:-1, None], xs[1:], ys[1:, None]))
        mesh = list(zip(boxes.reshape(-1, 4).tolist(), quads.reshape(-1, 8).tolist(), strict=True))
        kind, kernel = Image.Transform.MESH, Image.Resampling.BICUBIC
        image.paste(image.transform(image.size, kind, mesh, kernel, fillcolor=255))


def find_curl(image: Image.Image) -> Curl | None:
    """The curl of black-on-white text, if it has enough to matter."""
    profiles = _profiles(image)
    if profiles.shape[1] <= 2 * _AFAR:
        return None
    knots, drops = _knots(profiles), np.zeros(profiles[::_BAND].shape, np.float32)
    for _ in range(_ROUNDS):
        falls, weights = _falls(_followed(profiles, drops))
        drops += falls.cumsum(axis=1)
        drops -= np.average(drops, 1, weights, keepdims=True)
    chords = _chords(drops, weights, knots)
    bends = _ROWS * (drops - chords)
    if np.average(bends**2, weights=weights) <= _LEAST_BEND**2:
        return None
    curved, straight = (_agreement(_followed(profiles, lines)) for lines in (drops, chords))
    return Curl(bends) if curved > straight + _LEAST_GAIN else None
