"""Read a crooked page level, and put its words back where the page has them.

Tesseract seldom finds the skew of small text, so `--deskew` leaves such pages crooked. It then
cuts their lines out in upright boxes, which shrinks the letters, and drops close-set lines whole.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from ocrmypdf import BoundingBox, OcrElement
from PIL import Image

from ocrmypdf_textsr.host.geometry import Affine, bounds, corners, turn, turn_onto


def _edges(box: BoundingBox) -> tuple[float, float, float, float]:
    return box.left, box.top, box.right, box.bottom


@dataclass(frozen=True)
class Levelling:
    """A turn of an image that is `size` large, onto a canvas that holds all of it."""

    size: tuple[int, int]
    degrees: float

    @cached_property
    def level_size(self) -> tuple[int, int]:
        first, last = bounds(turn(self.degrees), (0, 0, *self.size))
        width, height = np.ceil(last - first).astype(int).tolist()
        return width, height

    @cached_property
    def _back(self) -> Affine:
        return turn_onto(self.level_size, -self.degrees, self.size)

    def level(self, image: Image.Image) -> Image.Image:
        if not self.degrees:
            return image
        affine, kernel = Image.Transform.AFFINE, Image.Resampling.BICUBIC
        back = self._back[:2].ravel().tolist()
        return image.transform(self.level_size, affine, back, kernel, fillcolor=255)

    def moved_back(self, box: BoundingBox) -> BoundingBox:
        """A box of the same size, about the same ink in the crooked image."""
        edges = np.reshape(_edges(box), (2, 2))
        centre = corners(self._back, _edges(box)).mean(axis=0)
        return BoundingBox(*(edges + centre - edges.mean(axis=0)).ravel().tolist())

    def put_back(self, page: OcrElement) -> None:
        """Carry a reading of the level image onto the crooked one, in place."""
        if self.degrees:
            self._carry(page)
            page.bbox = BoundingBox(0, 0, *self.size)

    def _carry(self, element: OcrElement) -> None:
        for child in element.children:
            self._carry(child)
        if not (box := element.bbox):
            return
        if not (baseline := element.baseline) or element.textangle or abs(baseline.slope) > 1:
            element.bbox = self.moved_back(box)
            return
        # As in Tesseract's own hOCR, the box holds the whole of a sloping line.
        element.bbox = hull = BoundingBox(*bounds(self._back, _edges(box)).ravel().tolist())
        x, y, _ = self._back @ (box.left, box.bottom + baseline.intercept, 1)
        run, fall, _ = self._back @ (1, baseline.slope, 0)
        slope = float(fall / run)
        intercept = float(y + slope * (hull.left - x) - hull.bottom)
        element.baseline = replace(baseline, slope=slope, intercept=intercept)
