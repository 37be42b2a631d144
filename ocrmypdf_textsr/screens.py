"""Smooth the dot screen of a shaded panel or a halftone into a flat grey.

A network takes such dots for letters. Their lattice is square, so each peak of its spectrum has a
twin a quarter turn away, even after a coarse scan has folded it into moiré. Text has no such pairs.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ocrmypdf_textsr.paper import Grey, spread

type _Floats = NDArray[np.float32]

_STEP, _TILE = 32, 64
_WINDOW = np.sin(np.pi * (np.arange(_TILE, dtype=np.float32) + 0.5) / _TILE) ** 2
_COARSEST = 0.1  # cycles a pixel
_FAINTEST = 3  # grey levels, by root mean square
_SUSPECT = 0.04  # of a cell's fine detail, in each of four peaks
_STRIDE = 3  # cells; a screen is seldom narrower
_PEAK = 20  # times the power on its flanks
_FLANKS, _NOTCH = (-5, -4, -3, 3, 4, 5), (-1, 0, 1)  # bins
_LEAST_SHARE = 0.1  # of a tile's fine detail, in peaks
_GROUND = 8  # pixels around a stroke


def _twinned(bins: _Floats) -> _Floats:
    """The lesser of each bin and the one a quarter turn away."""
    return np.minimum(bins, bins.swapaxes(1, 2)[:, -np.arange(bins.shape[1])])


def _fine_shares(power: _Floats) -> _Floats:
    """Each bin's share of its tile's fine detail."""
    cycles = np.fft.fftfreq(side := power.shape[1])
    fine = power * (np.hypot(cycles, cycles[:, None]) > _COARSEST)
    shares: _Floats = fine / (fine.sum(axis=(1, 2), keepdims=True) + (_FAINTEST * side**2) ** 2)
    return shares


def _suspects(grey: Grey) -> NDArray[np.bool_]:
    """The tiles near a cell that may hold a screen."""
    rows, columns = np.floor_divide(grey.shape, _STEP)
    found = np.zeros((rows + 2, columns + 2), bool)
    for row in range(rows if columns else 0):
        band = grey[row * _STEP : (row + 1) * _STEP, : columns * _STEP]
        cells = band.reshape(_STEP, columns, _STEP).swapaxes(0, 1)[::_STRIDE]
        power = np.square(abs(np.fft.fft2(cells.astype(np.float32))), dtype=np.float32)
        found[row, :columns:_STRIDE] = _twinned(_fine_shares(power)).max(axis=(1, 2)) > _SUSPECT
    near = spread(found, (1, _STRIDE), np.maximum)
    return near | np.roll(near, (1, 1), (0, 1))


def _beside(bins: _Floats, offsets: Sequence[int], axis: int) -> _Floats:
    """The mean of the bins that far away. A spectrum wraps around."""
    means: _Floats = np.mean([np.roll(bins, offset, axis) for offset in offsets], axis=0)
    return means


def _dots(tiles: _Floats) -> _Floats:
    """Each tile's screen, faded so that overlapping tiles add up; zeros if it has none."""
    window = np.outer(_WINDOW, _WINDOW)
    spectra = np.fft.fft2((tiles - tiles.mean(axis=(1, 2), keepdims=True)) * window)
    power = abs(spectra) ** 2 / np.square(window).mean()
    # Rules that cross have twins too, but as ridges, so a peak must fall away in both directions.
    levels = np.log(power + _TILE**2)
    rises = levels - np.maximum(_beside(levels, _FLANKS, 1), _beside(levels, _FLANKS, 2))
    peaks = _twinned(_fine_shares(power) * (rises > np.log(_PEAK)))
    peaks[peaks.sum(axis=(1, 2)) < _LEAST_SHARE] = 0
    is_notched = _beside(_beside(peaks, _NOTCH, 1), _NOTCH, 2) > 0
    return np.fft.ifft2(spectra * is_notched).real.astype(np.float32)


def _means(pixels: _Floats, reach: int) -> _Floats:
    means: _Floats = spread(pixels, reach, np.add) / np.float32(2 * reach + 1) ** 2
    return means


def descreened(grey: Grey) -> Grey:
    """The scan without its screens; `grey` itself if it has none."""
    if not (suspects := _suspects(grey)).any():
        return grey
    padded = np.pad(grey, (_STEP, _TILE), "reflect")
    tiles = sliding_window_view(padded, (_TILE, _TILE))[::_STEP, ::_STEP]
    dots = np.zeros(padded.shape, np.float32)
    for row in np.flatnonzero(suspects.any(axis=1)):
        [columns] = suspects[row].nonzero()
        for column, own in zip(columns, _dots(tiles[row, columns].astype(np.float32)), strict=True):
            dots[row * _STEP :, column * _STEP :][:_TILE, :_TILE] += own
    if not dots.any():
        return grey
    # Dots do not show on black print, so there none must be taken away.
    smooth = _means(padded - dots, 1)
    dots *= (smooth / np.maximum(_means(smooth, _GROUND), 1)).clip(0, 1)
    result: Grey = (padded - dots).round().clip(0, 255).astype(np.uint8)
    return result[_STEP:-_TILE, _STEP:-_TILE]
