"""The connected shapes of a picture that has few tones."""

from dataclasses import dataclass
from functools import cached_property

import cc3d
import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]
type Labels = NDArray[np.intp]

_CELL = 4
_BORDER, _WHOLE_SIDE = 3, 0.93


@dataclass
class Shapes:
    """Each array but `labels` has an entry for each label. Label 0 is the ground, and is empty."""

    pixels: Mask
    labels: NDArray[np.unsignedinteger]
    boxes: NDArray[np.intp]
    """Left, top, right and bottom."""
    areas: NDArray[np.intp]

    @classmethod
    def of(cls, pixels: Mask, *, with_holes: bool = False) -> Shapes:
        """The shapes that true pixels make; `with_holes`, those of the false ones too."""
        labels = cc3d.connected_components(pixels + np.uint8(with_holes), connectivity=8)
        found = cc3d.statistics(labels, no_slice_conversion=True)
        boxes = np.array(found["bounding_boxes"], np.intp)[:, [2, 0, 3, 1]] + (0, 0, 1, 1)
        areas = found["voxel_counts"].astype(np.intp)
        boxes[0] = areas[0] = 0
        return cls(pixels, labels, boxes, areas)

    @cached_property
    def widths(self) -> NDArray[np.intp]:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @cached_property
    def heights(self) -> NDArray[np.intp]:
        return self.boxes[:, 3] - self.boxes[:, 1]

    @cached_property
    def fills(self) -> NDArray[np.float64]:
        """The share of its box."""
        return self.areas / np.maximum(self.widths * self.heights, 1)

    @cached_property
    def strokes(self) -> NDArray[np.float64]:
        """The mean thickness: the area over half of the outline."""
        outline = np.zeros(len(self.areas), np.intp)
        for rows in (self.labels, self.labels.T):
            is_edge = rows[1:] != rows[:-1]
            outline += np.bincount(rows[1:][is_edge], minlength=len(outline))
            outline += np.bincount(rows[0], minlength=len(outline))
        return self.areas / np.maximum(outline, 1)

    @cached_property
    def are_dark(self) -> Mask:
        """Whether it is made of true pixels. Only every eighth row is looked at."""
        found = np.zeros(len(self.areas), bool)
        found[self.labels[::8]] = self.pixels[::8]
        return found

    def runs(self, labels: Labels, reach: float) -> list[Labels]:
        """Those shapes, in groups that stand side by side. `reach` is in their own heights."""
        margins = np.outer(self.heights[labels], (-reach, 0.3, reach, -0.3))
        cells = ((self.boxes[labels] + margins).clip(0) // _CELL).astype(int)
        painted = np.zeros(np.array(self.labels.shape) // _CELL + 1, bool)
        for left, top, right, bottom in cells.tolist():
            painted[top:bottom, left:right] = True
        owners = cc3d.connected_components(painted, connectivity=4)[cells[:, 1], cells[:, 0]]
        order = np.argsort(owners, kind="stable")
        return np.split(labels[order], np.flatnonzero(np.diff(owners[order])) + 1)

    def is_frame(self, label: int) -> bool:
        """Whether it runs along all four sides of its box."""
        left, top, right, bottom = self.boxes[label]
        own = self.labels[top:bottom, left:right] == label
        sides = own[:_BORDER], own[-_BORDER:], own.T[:_BORDER], own.T[-_BORDER:]
        return all(side.any(axis=0).mean() > _WHOLE_SIDE for side in sides)
