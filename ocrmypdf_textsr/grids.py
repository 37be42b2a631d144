"""Find the coarser pixels that a scan had before some program enlarged it, and take them back.

Printer drivers, PDF rasterisers and fax servers all enlarge scans. Lightness then changes most at
the edges of the old pixels, which recur at one pitch over the whole page.
"""

from cmath import phase
from collections.abc import Iterator
from itertools import islice, product
from math import isclose, remainder, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ocrmypdf_textsr import jpeg
from ocrmypdf_textsr.paper import Grey

_BLOCKY, _SMOOTH = Image.Resampling.NEAREST, Image.Resampling.BICUBIC
_PITCHES, _LEAST_INEXACT = (1.3, 8.5), 1.99  # any soft scan would fit a shorter pitch
_SAME_PITCH = 0.004
_SHORTEST, _PIECE, _LEEWAY = 100, 128, 0.12  # pixels
_SAMPLED, _GLANCE = 100, 3  # rows, and the stride through them for a first test
_PRINTED = 40_000  # the squared steps of a few letters
_FINER = 8  # frequencies for each that a row tells apart
_PEAKS, _APART = 24, 200  # at most, and to a whole spectrum
_FAINT, _PLAIN = 0.06, 0.14  # depths of a ripple; JPEG's blocks leave less than the second
_STARK = 0.7  # of the depth that perfect blocks have
_EXACT, _MOST_LOST = 0.01, {_BLOCKY: 0.085, _SMOOTH: 0.03}  # shares of the detail
_WORST = 4  # times as much


class Axis(NamedTuple):
    """Old pixels are `pitch` long, one begins at `start`, and `kernel` enlarged them."""

    pitch: float = 1
    start: float = 0
    kernel: Image.Resampling = _BLOCKY

    def _sampled(self, rows: Grey, count: int, step: float, start: float) -> Grey:
        size, matrix = (count, len(rows)), (step, 0, start, 0, 1, 0)
        image = Image.fromarray(rows).transform(size, Image.Transform.AFFINE, matrix, self.kernel)
        return np.asarray(image)

    def old_pixels(self, rows: Grey) -> Grey:
        count = round((rows.shape[1] - self.start) / self.pitch)
        return self._sampled(rows, count, self.pitch, self.start)

    def _losses(self, rows: Grey) -> NDArray[np.float32]:
        """For each printed piece of a row, the share of its detail that the old pixels lack."""
        old, reach, width = self.old_pixels(rows), round(self.pitch), rows.shape[1]
        starts = np.add(self.start, [-_LEEWAY, _LEEWAY]) / -self.pitch
        again = np.array([self._sampled(old, width, 1 / self.pitch, start) for start in starts])
        inner = rows[:, reach:-reach].astype(np.float32)
        errors = abs(inner - again[..., reach:-reach]).min(axis=0), inner - rows[:, : -2 * reach]
        lost, detail = np.add.reduceat(np.square(errors), range(0, inner.shape[1], _PIECE), 2)
        is_printed = detail >= min(detail.max() / 2, _PRINTED)
        return np.asarray(lost[is_printed] / (detail[is_printed] + 1))

    def fits(self, rows: Grey, most: float) -> bool:
        """Everywhere: sharp words beside a barcode, or stamped on since, must not be shrunk."""
        is_likely = np.quantile(self._losses(rows[::_GLANCE]), 0.75) < most
        return bool(is_likely and self._losses(rows).max() < _WORST * most)


class Grid(NamedTuple):
    across: Axis
    down: Axis

    @property
    def pitch(self) -> float:
        return max(self.across.pitch, self.down.pitch)

    def old_pixels(self, grey: Grey) -> Grey:
        """Over the same area to within half of one. Oblong ones are averaged into squares."""
        old = Image.fromarray(self.down.old_pixels(self.across.old_pixels(grey).T).T)
        shares = [axis.pitch / self.pitch for axis in self]
        size = [round(n * (1 if s > 0.9 else s)) for n, s in zip(old.size, shares, strict=True)]
        return np.asarray(old.resize(size, Image.Resampling.BOX))


class _Ripples:
    """How the steps from pixel to pixel rise and fall along the rows of an image."""

    def __init__(self, grey: Grey) -> None:
        self.rows = rows = np.ascontiguousarray(grey[:: 1 + len(grey) // _SAMPLED])
        energy = np.square(np.diff(rows.astype(np.float32)))
        length = _FINER << rows.shape[1].bit_length()
        self._spectrum = np.fft.fft(energy.sum(axis=0), length) / max(1, energy.sum())
        self._found = list(islice(self._peaks(), _PEAKS))

    def _peaks(self) -> Iterator[int]:
        depths, length = abs(self._spectrum), len(self._spectrum)
        depths[: int(length / _PITCHES[1])] = depths[int(length / _PITCHES[0]) :] = 0
        while depths[at := int(depths.argmax())] > _FAINT:
            if depths[at] > _PLAIN or abs(remainder(at, length / jpeg.BLOCK)) > _FINER:
                yield at
            depths[at - length // _APART : at + length // _APART] = 0

    def axes(self, kernel: Image.Resampling) -> list[Axis]:
        """One for each clear ripple, likeliest first. Blocks have overtones that may fit too."""
        axes = []
        for at in self._found:
            pitch, turns = len(self._spectrum) / at, phase(self._spectrum[at]) / tau
            if kernel == _SMOOTH or abs(self._spectrum[at]) > _STARK * np.sinc(1 / pitch):
                axes.append(Axis(pitch, remainder(1 - turns * pitch, pitch), kernel))
        return sorted(axes, reverse=True) if kernel == _BLOCKY else axes

    def exact_blocks(self) -> Axis:
        return next((axis for axis in self.axes(_BLOCKY) if axis.fits(self.rows, _EXACT)), Axis())


def find_grid(grey: Grey) -> Grid | None:
    """None if the scan has its own pixels, or was turned after it was enlarged."""
    if min(grey.shape) < _SHORTEST:
        return None
    across, down = _Ripples(grey), _Ripples(grey.T)
    for kernel, most in _MOST_LOST.items():
        for x, y in product(across.axes(kernel), down.axes(kernel)):
            agree = x.pitch >= _LEAST_INEXACT and isclose(x.pitch, y.pitch, rel_tol=_SAME_PITCH)
            if agree and x.fits(across.rows, most) and y.fits(down.rows, most):
                return Grid(x, y)
    # A fax's axes differ, and so cannot vouch for each other.
    grid = Grid(across.exact_blocks(), down.exact_blocks())
    return grid if grid.pitch > 1 else None
