"""The connected shapes of a picture that has few tones."""

from dataclasses import dataclass
from functools import cached_property

import cc3d
import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]
type Labels = NDArray[np.intp]


@dataclass
class Shapes:
    """Each array but `labels` has an entry for each label. Label 0 is the ground, and is empty."""

    labels: NDArray[np.unsignedinteger]
    boxes: NDArray[np.intp]
    """Left, top, right and bottom."""
    areas: NDArray[np.intp]

    @classmethod
    def of(cls, pixels: Mask | NDArray[np.uint8]) -> Shapes:
        """Neighbours of one value make a shape."""
        labels = cc3d.connected_components(pixels, connectivity=8)
        found = cc3d.statistics(labels, no_slice_conversion=True)
        boxes = np.array(found["bounding_boxes"], np.intp)[:, [2, 0, 3, 1]] + (0, 0, 1, 1)
        areas = found["voxel_counts"].astype(np.intp)
        boxes[0] = areas[0] = 0
        return cls(labels, boxes, areas)

    @property
    def widths(self) -> NDArray[np.intp]:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @property
    def heights(self) -> NDArray[np.intp]:
        return self.boxes[:, 3] - self.boxes[:, 1]

    @cached_property
    def strokes(self) -> NDArray[np.float64]:
        """The mean thickness: twice the area over the outline."""
        outline = np.full(len(self.areas), 1e-9)
        for rows in (self.labels, self.labels.T):
            is_edge = rows[1:] != rows[:-1]
            outline += np.bincount(rows[1:][is_edge], minlength=len(outline))
            outline += np.bincount(rows[0], minlength=len(outline))
        return self.areas / outline
