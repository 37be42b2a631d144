"""Find the streak that a moving camera made of every point, and undo it.

A streak wipes out the waves that fit into it a whole number of times. That leaves a trough across
the spectrum, whereas the spectrum of upright print is smooth and the same in a mirror. Slanted type
can pass for a streak, but undoing a false one leaves ripples that are whiter than the paper.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ocrmypdf_textsr.paper import Grey, Ink, cell_contrasts, to_ink

_SIDE, _STEP = 48, 16  # pixels: of a window, and between two
_MOST_WINDOWS, _FEWEST_WINDOWS = 96, 8
_FAINTEST, _BORDER = 0.1, 2.5  # contrasts: of the strongest mark, and times the usual one
_TAPER = np.outer(*[np.hanning(_SIDE)] * 2).astype(np.float32)
_BAND = (0.05, 0.3)  # cycles a pixel; above it there is mostly noise
_RULES = 0.03  # cycles a pixel across; lines of text and rules lie below it
_PATHS = np.outer(np.geomspace(2.6, 10, 28), np.exp(1j * np.radians(range(0, 180, 4)))).ravel()
_TROUGH = 0.04  # of the power; noise and a curved path fill it that far
_SUSPECT = 30  # squared log power that a trough explains; ordinary scans stay under 20
_NOISE = 0.02
_MOST_RIPPLE = 0.09  # of the ink, by root mean square
_MARGIN = 32

_PLACES = (np.arange(18) + 0.5) / 18 - 0.5  # along a path
_STEADY = np.ones_like(_PLACES)
_UNSTEADY = [1 + 1.6 * _PLACES, 1 - 1.6 * _PLACES, 1.0 * np.isclose(abs(_PLACES), 0.25)]
"""A hand that slows down, one that speeds up, and a jolt that leaves a double image."""

type Values = NDArray[np.floating]


@dataclass
class _Streak:
    path: complex
    """In pixels: across, and down as its imaginary part."""
    dwell: Values
    """How long the camera stayed at each of `_PLACES`."""

    def undone(self, pixels: Ink) -> Ink:
        """By Wiener's filter, over the last two axes."""
        height, width = pixels.shape[-2:]
        down, across = (
            np.exp(-2j * np.pi * np.outer(waves, _PLACES)).astype(np.complex64)
            for waves in (
                np.fft.fftfreq(height) * self.path.imag,
                np.fft.rfftfreq(width) * self.path.real,
            )
        )
        passed = down * (self.dwell / self.dwell.sum()).astype(np.float32) @ across.T
        waves = np.fft.rfft2(pixels)
        waves *= passed.conj() * (1 + _NOISE) / (abs(passed) ** 2 + _NOISE)
        return np.asarray(np.fft.irfft2(waves, (height, width)), np.float32)

    def ripple(self, ink: Ink) -> float:
        sharp = self.undone(ink * _TAPER)
        return float(np.sqrt(np.square(sharp.clip(max=0)).sum() / (np.square(sharp).sum() + 1)))


@cache
def _troughs() -> tuple[NDArray[np.bool_], Values]:
    """The waves to look at, and what each path does to their log power that print could not."""
    across, down = np.meshgrid(np.fft.rfftfreq(_SIDE), np.fft.fftfreq(_SIDE))
    waves = across + 1j * down
    used = (abs(waves) > _BAND[0]) & (abs(waves) < _BAND[1]) & (across > _RULES)
    radius, bearing = np.abs(waves[used]), np.angle(waves[used])
    mirrored = [np.cos(n * bearing) * radius**power for n, power in product((2, 4), (0, 1))]
    smooth = np.linalg.qr(np.transpose([*(radius**n for n in range(5)), *mirrored])).Q
    passed = np.sinc(np.outer(_PATHS, waves[used].conj()).real.astype(np.float32))
    troughs = np.log(passed**2 + _TROUGH)
    return used, troughs - troughs @ smooth @ smooth.T


def _places_of_print(grey: Grey) -> NDArray[np.intp]:
    """Rows and columns of windows all over it, from the top down."""
    rows, columns = np.maximum(0, np.subtract(grey.shape, _SIDE) // _STEP + 1)
    middles = cell_contrasts(grey, _STEP)[1 : rows + 1, 1 : columns + 1]
    if not (strongest := middles.max(initial=0)):
        return np.empty((0, 2), np.intp)
    # The strongest contrast may be a black border's, whose edge can pass for a streak.
    usual = np.median(middles[middles > _FAINTEST * strongest])
    printed = np.argwhere(middles > (strongest / 2 if strongest < _BORDER * usual else usual))
    return _STEP * printed[:: 1 + len(printed) // _MOST_WINDOWS]


def _windows[Level: np.generic](pixels: NDArray[Level], places: NDArray[np.intp]) -> NDArray[Level]:
    chosen: NDArray[Level] = sliding_window_view(pixels, (_SIDE, _SIDE))[*places.T]
    return chosen


def _suspected_path(windows: Grey) -> complex | None:
    """It must show in both halves of the page, as a picture can have a streak of its own."""
    levels = windows - windows.mean((1, 2), np.float32, keepdims=True)
    power = abs(np.fft.rfft2(levels * _TAPER)) ** 2 + 1
    used, troughs = _troughs()
    spectra = power[:, used] / power.sum((1, 2))[:, None]
    halves = np.log([half.mean(axis=0) for half in np.array_split(spectra, 2)])
    explained = 2 * halves @ troughs.T - np.square(troughs).sum(axis=1)
    best = explained.sum(axis=0).argmax()
    return complex(_PATHS[best]) if explained[:, best].min() > _SUSPECT else None


def steadied(grey: Grey, text_height: float) -> Grey:
    """The scan without its streaks, or `grey` itself if it has none that can be undone."""
    places = _places_of_print(grey)
    if len(places) < _FEWEST_WINDOWS or (path := _suspected_path(_windows(grey, places))) is None:
        return grey
    ink = _windows(to_ink(grey, text_height), places)
    for dwells in ([_STEADY], _UNSTEADY):
        streaks = [_Streak(path, dwell) for dwell in dwells]
        ripples = [streak.ripple(ink) for streak in streaks]
        if min(ripples) < _MOST_RIPPLE:
            best = streaks[np.argmin(ripples)]
            sharp = best.undone(np.pad(grey, _MARGIN, "reflect").astype(np.float32))
            return sharp[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN].round().clip(0, 255).astype(np.uint8)
    return grey
