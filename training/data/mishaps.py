"""Harm that few pages suffer once they are scanned. Each takes the x-height in pixels."""

import io

import cv2
import numpy as np
from PIL import Image

from ocrmypdf_textsr.paper import Grey
from training.data.damage import jpeg
from training.data.texture import log_uniform

_LEAST_HEIGHT = 3.6
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])


def specked(rng: np.random.Generator, grey: Grey, _height: float) -> Grey:
    """Lone black pixels, and some white ones."""
    chance, share = rng.random(grey.shape), log_uniform(rng, 0.003, 0.03)
    grey = np.where(chance > 1 - share * rng.uniform(0, 2), grey.max(), grey)
    return np.where(chance < share, grey.min() // rng.integers(1, 3, dtype=np.uint8), grey)


def _wavelet_coded(rng: np.random.Generator, grey: Grey, height: float) -> Grey:
    """JPEG 2000, as libraries publish their books. Large type is squeezed harder."""
    error = rng.uniform(0.14, 0.28) * min(1.25, height / 6) * max(4.0, float(grey.std()))
    decibels = 20 * np.log10(255 / error)
    Image.fromarray(grey).save(
        file := io.BytesIO(),
        "JPEG2000",
        irreversible=True,
        quality_mode="dB",
        quality_layers=[decibels],
    )
    return np.asarray(Image.open(file))


def _squeezed(rng: np.random.Generator, grey: Grey, height: float) -> Grey:
    """Saved again as a very small JPEG."""
    return jpeg(rng, grey, round(rng.uniform(12, 36) * max(1, 6 / height)))


def _stretched(rng: np.random.Generator, grey: Grey, height: float) -> Grey:
    """A coarser scan, which a viewer or a printer driver enlarged."""
    shrink = 1 / rng.uniform(1.03, np.clip(height / _LEAST_HEIGHT, 1.05, 2.6))
    small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    coarse = Image.fromarray(jpeg(rng, np.asarray(small), int(rng.integers(60, 96))))
    kernels = [Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC]
    size = grey.shape[::-1]
    right, bottom = min(coarse.width, size[0] * shrink), min(coarse.height, size[1] * shrink)
    return np.asarray(coarse.resize(size, int(rng.choice(kernels)), (0, 0, right, bottom)))


def _dithered(rng: np.random.Generator, grey: Grey, height: float) -> Grey:
    """A scanner's photo mode in black and white. Very small type gets a few greys."""
    steps = 1 if height > 7 else int(rng.integers(2, 5))
    levels = np.minimum(1, grey / max(1.0, float(grey.max())) * rng.uniform(0.97, 1.3))
    if steps == 1 and rng.random() < 0.6:
        return np.asarray(Image.fromarray(levels * 255).convert("1").convert("L"))
    screen = (_BAYER[*np.indices(grey.shape) % len(_BAYER)] + 0.5) / _BAYER.size
    return np.asarray(np.floor(levels * steps + screen) * 255 // steps, np.uint8)


OF_GREY = [specked, _wavelet_coded, _wavelet_coded, _squeezed, _stretched, _stretched, _dithered]
"""The commoner ones are listed twice."""
