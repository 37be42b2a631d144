"""Random fields and blurs shared by the scene and the damage."""

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

Field = NDArray[np.float32]


def resize(pixels: Field, shape: tuple[int, ...], method: int = cv2.INTER_AREA) -> Field:
    return np.asarray(cv2.resize(pixels, (shape[1], shape[0]), interpolation=method), np.float32)


def warp(pixels: Field, matrix: MatLike) -> Field:
    size, method, border = pixels.shape[::-1], cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    return np.asarray(cv2.warpAffine(pixels, matrix, size, None, method, border), np.float32)


def blur(pixels: Field, sigma: float) -> Field:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), max(sigma, 0.05)), np.float32)


def noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float = 1) -> Field:
    """About unit variance, smooth over `grain` pixels."""
    if grain <= 1:
        return rng.standard_normal(shape, np.float32)
    coarse = [int(side / grain) + 2 for side in shape]
    return resize(rng.standard_normal(coarse, np.float32), shape, cv2.INTER_CUBIC)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def halftoned(rng: np.random.Generator, tone: Field) -> Field:
    """Printed in dots, which a scan a third as fine may resolve, blur or turn into moiré."""
    degrees = rng.choice([45, 45, 0, rng.uniform(0, 90)]) + rng.normal(0, 1)
    y, x = np.indices(tone.shape) * 2 * np.pi / log_uniform(rng, 3.5, 17)
    places = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    screen = (np.cos(places.real) + np.cos(places.imag)) / 2
    return np.asarray(np.clip(3 * (2 * tone - 1 - screen) + 0.5, 0, 1), np.float32)
