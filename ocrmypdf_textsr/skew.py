"""Measure how far the lines of black-on-white text slope."""

import numpy as np
from PIL import Image

_STRIP, _ROWS = 24, 2  # pixels that are averaged across and down
_MOST_STRIPS = 128
_STEEPEST = 10  # degrees
_LEAST_GAIN = 1.25  # in how sharply lines stand out; less is not worth a resampling


def skew(image: Image.Image, step: float = 0.1) -> float:
    """Degrees anticlockwise that would make the lines level; 0 if they are, or if there are none.

    Each upright strip is shifted as an angle would shift it. At the right one their lines add up.
    """
    angles = np.linspace(-_STEEPEST, _STEEPEST, 2 * round(_STEEPEST / step) + 1)
    across = max(_STRIP, image.width // _MOST_STRIPS)
    strips = np.diff(np.asarray(image.reduce((across, _ROWS)), np.float32).T)
    slopes = np.tan(np.radians(angles)) * across / _ROWS
    shifts = np.outer(slopes, np.arange(len(strips))).round().astype(int)
    shifts = shifts.max(axis=1, keepdims=True) - shifts
    sums = np.zeros((len(shifts), strips.shape[1] + shifts.max()), np.float32)
    for total, tops in zip(sums, shifts.tolist(), strict=True):
        for strip, top in zip(strips, tops, strict=True):
            total[top : top + len(strip)] += strip
    sharpness = np.square(sums).sum(axis=1)
    best, level = sharpness.argmax(), len(angles) // 2
    return float(angles[best]) if sharpness[best] > _LEAST_GAIN * sharpness[level] else 0
