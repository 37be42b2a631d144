"""Mix some of the scan back into a model's output.

A model draws a doubtful letter as firmly as a sure one. Softened by the scan's own ink, such a
letter is one that Tesseract's dictionary can still overrule.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from ocrmypdf_textsr.bands import in_bands
from ocrmypdf_textsr.paper import Grey, spread


class Mix(NamedTuple):
    share: float
    reach: int = 1
    """Pixels of the scan, around the model's letters, within which its ink returns."""


_GREY = Mix(0.3)
_BILEVEL = Mix(0.15)  # such a scan's ink holds no doubt, and brings its steps back
_UNFAMILIAR = Mix(0.6)  # a network bends such letters towards those that it knows
_UNFAMILIAR_BILEVEL = Mix(0.6, reach=6)  # it also erases their thin strokes
_DISAGREEMENT = 90  # mean grey levels; more means a panel or a picture that the model took away
# Tesseract takes a line's black from the dips along its middle, and counts any ripple as one.
_WHITENED = [level if level < 250 else 255 for level in range(256)]


def mix_for(*, is_bilevel: bool, is_familiar: bool) -> Mix:
    if not is_familiar:
        return _UNFAMILIAR_BILEVEL if is_bilevel else _UNFAMILIAR
    return _BILEVEL if is_bilevel else _GREY


def tempered(enlarged: Image.Image, scan: Grey, size: tuple[int, int], mix: Mix) -> Image.Image:
    """The mix, `size` large. Only ink at the model's letters returns, not rules or pictures."""
    own = np.asarray(enlarged.reduce(enlarged.height // len(scan)))
    difference = Image.fromarray(np.maximum(own, scan) - np.minimum(own, scan))
    agrees = np.asarray(difference.filter(ImageFilter.BoxBlur(2))) < _DISAGREEMENT
    darkest = (np.maximum(spread(own, mix.reach, np.minimum), 128) - 128) * 2 + 1
    support = Image.fromarray(np.where(agrees, np.maximum(scan, darkest), own))
    return in_bands(
        size,
        lambda band: Image.blend(
            band.of(enlarged), band.of(support, Image.Resampling.LANCZOS), mix.share
        ).point(_WHITENED),
    )
