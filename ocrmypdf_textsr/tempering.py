"""Mix some of the scan back into a model's output.

A model draws a doubtful letter as firmly as a sure one. Softened by the scan's own ink, such a
letter is one that Tesseract's dictionary can still overrule.
"""

import numpy as np
from PIL import Image, ImageFilter

from ocrmypdf_textsr.paper import Grey, spread

_SHARE = 0.3
_BAND = 256
_DISAGREEMENT = 90  # mean grey levels; more means a panel or a picture that the model took away


def tempered(enlarged: Grey, scan: Grey) -> Image.Image:
    """Only the ink at the model's letters comes back, so rules and pictures stay out.

    It works in place: a large page has no room for a second `enlarged`.
    """
    (height, width), scale = scan.shape, len(enlarged) // len(scan)
    own = np.asarray(Image.fromarray(enlarged).reduce(scale))
    difference = Image.fromarray(np.maximum(own, scan) - np.minimum(own, scan))
    agrees = np.asarray(difference.filter(ImageFilter.BoxBlur(2))) < _DISAGREEMENT
    darkest = (np.maximum(spread(own, 1, np.minimum), 128) - 128) * 2 + 1
    support = Image.fromarray(np.where(agrees, np.maximum(scan, darkest), own))
    for top in range(0, height, _BAND):
        bottom = min(top + _BAND, height)
        rows, box = slice(top * scale, bottom * scale), (0, top, width, bottom)
        band = Image.fromarray(enlarged[rows])
        soft = support.resize(band.size, Image.Resampling.LANCZOS, box)
        enlarged[rows] = np.asarray(Image.blend(band, soft, _SHARE))
    return Image.fromarray(enlarged)
