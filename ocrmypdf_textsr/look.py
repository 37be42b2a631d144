"""Enlarge for people: the picture as it is, with the restored text's edges worked into it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ocrmypdf_textsr.bands import Band, in_bands
from ocrmypdf_textsr.paper import pool, spread

_CELL = 4
_FLAT = 150.0  # variance, in grey levels, under which the guide shows no text


def _local_mean(pixels: NDArray[np.float32]) -> NDArray[np.float32]:
    sums = spread(pool(pixels, _CELL, np.add), 1, np.add)
    sums /= spread(pool(np.ones_like(pixels), _CELL, np.add), 1, np.add)
    return sums


def _sharpened(channel: Image.Image, text: Image.Image, small_text: Image.Image) -> Image.Image:
    light, guide = np.asarray(channel, np.float32), np.asarray(small_text, np.float32)
    mean = _local_mean(guide)
    covariance = _local_mean(light * guide) - _local_mean(light) * mean
    gain = covariance / (_local_mean(guide * guide) - mean * mean + _FLAT)
    gains = Image.fromarray(gain.clip(-1, 1))
    extent = channel.width / _CELL, channel.height / _CELL

    def draw(band: Band) -> Image.Image:
        base, sharp, blurred = (
            np.asarray(band.of(x), np.float32) for x in (channel, text, small_text)
        )
        base += np.asarray(band.of(gains, Image.Resampling.BILINEAR, extent)) * (sharp - blurred)
        return Image.fromarray(base.round().clip(0, 255).astype(np.uint8))

    return in_bands(text.size, draw)


def with_look_of(picture: Image.Image, text: Image.Image) -> Image.Image:
    """`picture`, in L or RGB, at the size of `text`, its restored text.

    Each colour gets the detail that `text` has beyond its own small copy, scaled by how that
    colour follows the small copy nearby. Where there is no text, that is plain interpolation.
    """
    small = text.resize(picture.size, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(0.35))
    return Image.merge(picture.mode, [_sharpened(band, text, small) for band in picture.split()])
