"""Reconstruction by clustered sparse coding, after Walha, Drira, Lebourgeois, Garcia and Alimi."""

import math
from functools import partial
from itertools import product
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from ocrmypdf_textsr.paper import Ink
from ocrmypdf_textsr.resampling import Interpolation, rescaled
from ocrmypdf_textsr.sparse.dictionaries import Coding, Dictionaries
from ocrmypdf_textsr.sparse.lasso import Lasso, Matrix


def windows(image: Ink, coding: Coding) -> Matrix:
    """Every patch, a row each, in reading order."""
    views = sliding_window_view(image, (coding.side,) * 2)[:: coding.stride, :: coding.stride]
    return views.reshape(-1, coding.side**2)


def describe(smooth: Ink, coding: Coding) -> tuple[Matrix, Matrix]:
    """What the low dictionary codes of each patch of a bicubic enlargement, and its mean."""
    patches = windows(smooth, coding)
    means = patches.mean(axis=1, keepdims=True)
    if not coding.gradients:
        return patches - means, means
    wide = np.pad(smooth, 2, "edge")
    across, down = wide[2:-2], wide[:, 2:-2]
    derivatives = (
        across[:, 3:-1] - across[:, 1:-3],
        down[3:-1] - down[1:-3],
        across[:, 4:] - 2 * smooth + across[:, :-4],
        down[4:] - 2 * smooth + down[:-4],
    )
    signals = np.hstack([windows(derivative, coding) for derivative in derivatives])
    signals /= 3
    return signals, means


def nearest(signals: Matrix, centres: Matrix, count: int) -> NDArray[np.intp]:
    """The `count` nearest centres of each signal."""
    distances = np.square(centres).sum(axis=1) / 2 - signals @ centres.T
    order = distances.argsort(axis=1) if count > 1 else distances.argmin(axis=1, keepdims=True)
    return np.asarray(order, np.intp)[:, :count]


def _averaged(patches: Matrix, shape: tuple[int, ...], coding: Coding) -> Ink:
    """Lay the patches back where `windows` took them, averaging where they overlap."""
    side, stride = coding.side, coding.stride
    rows, columns = ((length - side) // stride + 1 for length in shape)
    planes = patches.T.reshape(side, side, rows, columns)
    sums = np.zeros(shape, np.float32)
    for y, x in product(range(side), repeat=2):
        sums[y::stride, x::stride][:rows, :columns] += planes[y, x]
    down, across = (
        np.convolve(np.arange(length - side + 1) % stride == 0, np.ones(side, np.float32))
        for length in shape
    )
    sums /= np.outer(down, across).clip(1)
    return sums


def _bilateral(ink: Ink, width: float) -> Ink:
    padded, (height, length) = np.pad(ink, 1, "edge"), ink.shape
    sums, weights = np.zeros_like(ink), np.zeros_like(ink)
    for y, x in product(range(3), repeat=2):
        neighbour = padded[y : y + height, x : x + length]
        weight = np.exp(-(((neighbour - ink) / width) ** 2 + (y - 1) ** 2 + (x - 1) ** 2) / 2)
        sums += weight * neighbour
        weights += weight
    return sums / weights


class SparseCoder:
    """A `Model`. With one cluster it is the method of Yang et al. 2010 or Walha et al. 2012."""

    tile = 384
    is_gentle = True
    corrector = None

    def __init__(self, dictionaries: Dictionaries) -> None:
        self._dictionaries, coding = dictionaries, dictionaries.coding
        # The products are too small to share out: more threads would only spin.
        self._one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")
        with self._one_thread():
            self._solvers = [Lasso(atoms, coding.penalty) for atoms in dictionaries.low]
        self.scale = coding.scale
        self.alignment = coding.stride // math.gcd(coding.stride, coding.scale)
        self._margin = math.ceil(coding.side / coding.scale)
        self.halo = self._margin + 4 + 4 * coding.projections

    def _details(self, signals: Matrix) -> Matrix:
        """Each patch at high resolution, less its base, from the dictionary that fits it best."""
        dictionaries, coding = self._dictionaries, self._dictionaries.coding
        details = np.zeros((len(signals), coding.side**2), np.float32)
        least = np.full(len(signals), np.inf)
        marked = np.flatnonzero(np.einsum("ij,ij->i", signals, signals) > coding.flat**2)
        candidates = nearest(signals[marked], dictionaries.centres, coding.candidates)
        for cluster in np.unique(candidates):
            rows, solve = marked[(candidates == cluster).any(axis=1)], self._solvers[cluster]
            codes = solve(signals[rows], coding.iterations)
            if candidates.shape[1] > 1:
                error = np.square(signals[rows] - codes @ solve.atoms).sum(axis=1)
                better = error < least[rows]
                rows, codes = rows[better], codes[better]
                least[rows] = error[better]
            details[rows] = codes @ dictionaries.high[cluster]
        return details

    def for_bilevel(self) -> Self:
        return self

    def __call__(self, ink: Ink) -> Ink:
        coding, inset = self._dictionaries.coding, self._margin * self.scale
        smooth = rescaled(np.pad(ink, self._margin, "edge"), self.scale)
        signals, means = describe(smooth, coding)
        with self._one_thread():
            details = self._details(signals)
        if coding.residual:
            result = smooth + _averaged(details, smooth.shape, coding)
        else:
            result = _averaged(details + means, smooth.shape, coding)
        result = result[inset:-inset, inset:-inset]
        if coding.strength < 1:
            result += (Interpolation(self.scale)(ink) - result) * np.float32(1 - coding.strength)
        for _ in range(coding.projections):
            result = result + rescaled(ink - rescaled(result, 1 / self.scale), self.scale)
        return _bilateral(result, coding.smoothing) if coding.smoothing else result
