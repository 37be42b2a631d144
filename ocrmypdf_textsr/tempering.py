"""Mix some of the scan back into a model's output.

A model draws a doubtful letter as firmly as a sure one. Softened by the scan's own ink, such a
letter is one that Tesseract's dictionary can still overrule.
"""

import numpy as np
from PIL import Image, ImageFilter

from ocrmypdf_textsr.bands import in_bands
from ocrmypdf_textsr.paper import Grey, spread

_SHARE = 0.3
_BILEVEL_SHARE = 0.15  # such a scan's ink holds no doubt, and brings its steps back
_UNFAMILIAR_SHARE = 0.6  # a network bends such letters towards those that it knows
_DISAGREEMENT = 90  # mean grey levels; more means a panel or a picture that the model took away
# Tesseract takes a line's black from the dips along its middle, and counts any ripple as one.
_WHITENED = [level if level < 250 else 255 for level in range(256)]


def share_of_scan(*, is_bilevel: bool, is_familiar: bool) -> float:
    if not is_familiar:
        return _UNFAMILIAR_SHARE
    return _BILEVEL_SHARE if is_bilevel else _SHARE


def tempered(enlarged: Image.Image, scan: Grey, size: tuple[int, int], share: float) -> Image.Image:
    """The mix, `size` large. Only ink at the model's letters returns, not rules or pictures."""
    own = np.asarray(enlarged.reduce(enlarged.height // len(scan)))
    difference = Image.fromarray(np.maximum(own, scan) - np.minimum(own, scan))
    agrees = np.asarray(difference.filter(ImageFilter.BoxBlur(2))) < _DISAGREEMENT
    darkest = (np.maximum(spread(own, 1, np.minimum), 128) - 128) * 2 + 1
    support = Image.fromarray(np.where(agrees, np.maximum(scan, darkest), own))
    return in_bands(
        size,
        lambda band: Image.blend(
            band.of(enlarged), band.of(support, Image.Resampling.LANCZOS), share
        ).point(_WHITENED),
    )
