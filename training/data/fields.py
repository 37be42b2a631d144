"""What fills the blank fields of a form, and is read as junk: signatures and leader dots."""

import cv2
import numpy as np

from training.data.texture import Field, log_uniform, noise

_SHIFT = 4  # fractional bits of OpenCV's coordinates


def scrawl(
    rng: np.random.Generator, shape: tuple[int, ...], start: tuple[float, float], x_height: float
) -> Field:
    """Joined-up handwriting from a point on its baseline: loops of wandering size and pace."""
    count, size = int(rng.integers(60, 400)), x_height * log_uniform(rng, 0.5, 1.5)
    pace, across, down, drift = (noise(rng, (2, count), grain)[0] for grain in (14, 10, 11, 40))
    phase = np.cumsum(0.4 + 0.12 * pace)
    y = size * (np.exp(0.6 * down) * (np.cos(phase) - 0.6) * 0.8 + 0.3 * drift)
    x = size * (phase * rng.uniform(0.12, 0.3) + (0.3 + 0.35 * across) * np.sin(phase))
    path = np.stack([x - y * rng.uniform(-0.1, 0.7), y - x * rng.normal(0.04, 0.08)], 1) + start
    lifts = np.sort(rng.integers(2, count, rng.integers(count // 25)))
    strokes = [part[5:] for part in np.split((path * 2**_SHIFT).astype(np.int32), lifts)]
    drawn, pen = np.zeros(shape, np.uint8), max(1, round(log_uniform(rng, 0.06, 0.25) * x_height))
    cv2.polylines(drawn, [s for s in strokes if len(s)], False, 255, pen, cv2.LINE_AA, _SHIFT)
    return np.asarray(drawn / 255 * min(1, rng.uniform(0.4, 1.5)), np.float32)


def leader(
    rng: np.random.Generator,
    shape: tuple[int, ...],
    start: tuple[float, float],
    end: float,
    x_height: float,
) -> Field:
    """Dots along a baseline, unless there is room for so few that they could be an ellipsis."""
    drawn, radius = np.zeros(shape, np.uint8), rng.uniform(0.08, 0.18) * x_height
    places = np.arange(max(0, start[0]), min(end, shape[1]), log_uniform(rng, 0.55, 1.8) * x_height)
    for x in places if len(places) > 5 else []:
        x, y, size = (round(value * 2**_SHIFT) for value in (x, start[1] - radius, radius))
        cv2.circle(drawn, (x, y), size, 255, cv2.FILLED, cv2.LINE_AA, _SHIFT)
    return np.asarray(drawn / 255, np.float32)
