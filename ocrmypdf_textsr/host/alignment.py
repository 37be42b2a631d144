"""Find how far OCRmyPDF has turned a page for `--rotate-pages` and `--deskew`."""

import numpy as np
from numpy.typing import NDArray

from ocrmypdf_textsr.paper import Grey

_RINGS = 96
_SAMPLES = 4096
_LEAST_LIKENESS = 0.5
_NO_TURN = 0.04  # degrees from a right angle, below what the comparison can resolve


def _rings(grey: Grey, radius: float) -> NDArray[np.float32]:
    """How the picture varies around circles about its centre."""
    angles = np.linspace(0, 2 * np.pi, _SAMPLES, endpoint=False, dtype=np.float32)
    radii = np.linspace(0.15, 1, _RINGS, dtype=np.float32)[:, None] * radius
    height, width = grey.shape
    down, y = np.modf(((height - 1) / 2 - radii * np.sin(angles)).clip(0, height - 1))
    across, x = np.modf(((width - 1) / 2 + radii * np.cos(angles)).clip(0, width - 1))
    # Interpolated, as the steps between whole pixels would match best at no turn at all.
    padded, at = np.pad(grey, (0, 1)).ravel(), y.astype(np.intp) * (width + 1) + x.astype(np.intp)
    upper, lower = (padded[n] * (1 - across) + padded[n + 1] * across for n in (at, at + width + 1))
    samples = upper * (1 - down) + lower * down
    # Darker than the paper only: the white corners that a turn leaves must not count.
    samples = np.minimum(samples, np.quantile(samples[:, ::16], 0.6))
    centred: NDArray[np.float32] = samples - samples.mean(axis=1, keepdims=True)
    return centred


def turn_between(before: Grey, after: Grey) -> float | None:
    """Degrees anticlockwise about the centre; None if `after` is no turned copy of `before`.

    Both are at one scale. A turn only shifts each ring, so one correlation tries every angle.
    """
    first, second = (_rings(grey, max(before.shape) / 2) for grey in (before, after))
    spectrum = (np.fft.rfft(first).conj() * np.fft.rfft(second)).sum(axis=0)
    likeness = np.fft.irfft(spectrum, 8 * _SAMPLES) * 8
    if likeness.max() <= _LEAST_LIKENESS * np.linalg.norm(first) * np.linalg.norm(second):
        return None
    angle = float(likeness.argmax()) * 360 / len(likeness)
    right_angle = round(angle / 90) * 90
    return (right_angle if abs(angle - right_angle) < _NO_TURN else angle) % 360
