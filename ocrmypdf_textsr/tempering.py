"""Mix some of the scan back into a model's output.

A model draws a doubtful letter as firmly as a sure one. Softened by the scan's own ink, such a
letter is one that Tesseract's dictionary can still overrule.
"""

import numpy as np
from PIL import Image, ImageFilter

from ocrmypdf_textsr.paper import Grey, Ink, spread, to_grey

_SHARE = 0.3
_DISAGREEMENT = 90  # mean grey levels; more means a panel or a picture that the model took away


def tempered(enlarged: Grey, ink: Ink) -> Image.Image:
    """Only the ink at the model's letters comes back, so rules and pictures stay out."""
    result = Image.fromarray(enlarged)
    own, scan = np.asarray(result.reduce(len(enlarged) // len(ink))), to_grey(ink)
    difference = Image.fromarray(np.maximum(own, scan) - np.minimum(own, scan))
    agrees = np.asarray(difference.filter(ImageFilter.BoxBlur(2))) < _DISAGREEMENT
    darkest = (np.maximum(spread(own, 1, np.minimum), 128) - 128) * 2 + 1
    support = Image.fromarray(np.where(agrees, np.maximum(scan, darkest), own))
    return Image.blend(result, support.resize(result.size, Image.Resampling.LANCZOS), _SHARE)
