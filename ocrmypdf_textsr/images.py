"""Image files as people save them."""

import numpy as np
from PIL import Image, ImageOps

_DEFAULT_TAGS = (72, 96)
_LEAST_DPI = 20
_LETTER_WIDTH = 8.5


def as_seen(image: Image.Image) -> Image.Image:
    """The image as a viewer shows it on white: upright, opaque, in 8-bit grey or RGB."""
    dpi = image.info.get("dpi")
    seen = ImageOps.exif_transpose(image)
    if dpi and seen.size != image.size:
        dpi = dpi[::-1]
    if seen.mode.startswith("I"):
        seen = Image.fromarray((np.asarray(seen) >> 8).clip(0, 255).astype(np.uint8))
    mode = "L" if Image.getmodebase(seen.mode) == "L" else "RGB"
    if seen.has_transparency_data:
        seen = Image.alpha_composite(Image.new("RGBA", seen.size, "white"), seen.convert("RGBA"))
    seen = seen.convert(mode)
    seen.info = {"dpi": tuple(map(float, dpi))} if dpi and min(dpi) >= _LEAST_DPI else {}
    return seen


def likely_dpi(image: Image.Image) -> int:
    """The tag, unless it is missing or a program's default: then no wider than a Letter page."""
    tag = round(float(min(image.info.get("dpi", (0,)))))
    if tag >= _LEAST_DPI and tag not in _DEFAULT_TAGS:
        return tag
    return max(tag, _DEFAULT_TAGS[0], round(min(image.size) / _LETTER_WIDTH))
