"""Turn a scan's pixels into clean, large, black-on-white text."""

import math

import numpy as np
from PIL import Image

from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.paper import Grey, to_grey, to_ink
from ocrmypdf_textsr.planning import TARGET_HEIGHT, Plan
from ocrmypdf_textsr.tempering import tempered
from ocrmypdf_textsr.tiles import run_on_marks

MAX_SIDE = 32_767
"""Tesseract refuses an image with a longer side."""

MAX_PIXELS = 160_000_000
"""The most that a page is enlarged to: an A0 sheet at 300 dpi fits."""

_BAND = 1024


def capped_size(
    width: float, height: float, max_pixels: float = MAX_PIXELS, max_side: int = MAX_SIDE
) -> tuple[int, int]:
    """That size in whole pixels, shrunk in proportion if it passes a limit."""
    shrink = min(1, max_side / max(width, height), math.sqrt(max_pixels / (width * height)))
    whole = round if shrink == 1 else math.floor
    return max(1, whole(width * shrink)), max(1, whole(height * shrink))


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """In bands, because Pillow would keep a third image of the whole page between its passes."""
    result, step = Image.new("L", size), image.height / size[1]
    for top in range(0, size[1], _BAND):
        bottom = min(top + _BAND, size[1])
        box = (0, top * step, image.width, min(bottom * step, image.height))
        result.paste(image.resize((size[0], bottom - top), Image.Resampling.BICUBIC, box), (0, top))
    return result


def restore(grey: Grey, plan: Plan, model: Model, size: tuple[int, int]) -> Image.Image:
    """The text of `grey` over exactly the same area, `size` pixels large."""
    darkest, usual, lightest = np.quantile(grey[::3, ::3], [0.01, 0.5, 0.99])
    if usual < 110 and lightest - usual > 2 * (usual - darkest):  # a negative, or a dark theme
        grey = 255 - grey
    if plan.stretch > 1:
        coarse = capped_size(*np.divide(grey.shape[::-1], plan.stretch))
        grey = np.asarray(Image.fromarray(grey).resize(coarse, Image.Resampling.LANCZOS))
    ink = to_ink(grey, (plan.text_height or TARGET_HEIGHT) / plan.stretch)
    scan, enlarged = to_grey(ink), run_on_marks(model, ink)
    del ink  # four bytes a pixel, just when memory peaks
    return _resized(tempered(enlarged, scan), size)
