"""Tell whether a page's words run down it, by the direction in which its letters join up."""

import cc3d
import numpy as np
from PIL import Image

from ocrmypdf_textsr.layout.phrases import CELL, INK
from ocrmypdf_textsr.paper import spread

_FEWER = 0.7  # words give about 0.5, and Chinese or lone digits about 1


def lies_sideways(image: Image.Image) -> bool:
    marks = np.asarray(image.reduce(CELL)) < INK
    down, across = (
        cc3d.connected_components(spread(marks, reach, np.maximum), connectivity=4).max()
        for reach in ((1, 0), (0, 1))
    )
    return bool(down < _FEWER * across)
