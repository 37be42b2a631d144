"""Enlarge for people: the picture as it is, with the restored text's edges worked into it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ocrmypdf_textsr.paper import pool, spread

_CELL = 4
_BAND = 512  # output rows worked on at once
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

    result = Image.new("L", text.size)
    for top in range(0, text.height, _BAND):
        bottom = min(top + _BAND, text.height)
        size = (text.width, bottom - top)
        box = np.array([0, top / text.height, 1, bottom / text.height]) * (channel.size * 2)
        base, blurred = (
            np.asarray(image.resize(size, Image.Resampling.BICUBIC, tuple(box)), np.float32)
            for image in (channel, small_text)
        )
        local_gain = np.asarray(gains.resize(size, Image.Resampling.BILINEAR, tuple(box / _CELL)))
        base += local_gain * (np.asarray(text.crop((0, top, text.width, bottom))) - blurred)
        result.paste(Image.fromarray(base.round().clip(0, 255).astype(np.uint8)), (0, top))
    return result


def with_look_of(picture: Image.Image, text: Image.Image) -> Image.Image:
    """`picture`, in L or RGB, at the size of `text`, its restored text.

    Each colour gets the detail that `text` has beyond its own small copy, scaled by how that
    colour follows the small copy nearby. Where there is no text, that is plain interpolation.
    """
    small = text.resize(picture.size, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(0.35))
    return Image.merge(picture.mode, [_sharpened(band, text, small) for band in picture.split()])
