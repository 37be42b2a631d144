"""Redraw a page for OCR: its small-text scans restored, and all else drawn sharp."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from ocrmypdf_textsr.colours import deepened
from ocrmypdf_textsr.host.drawing import Drawing, Mark
from ocrmypdf_textsr.host.geometry import (
    Affine,
    bounds,
    corners,
    inverse,
    pitch,
    scaling,
    turn_onto,
)
from ocrmypdf_textsr.host.scans import Scan
from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.planning import Plan
from ocrmypdf_textsr.restore import restore

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Frame:
    """The area that the OCR image must cover: the page, turned about its centre."""

    page_size: tuple[float, float]
    degrees: float = 0

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.page_size
        return (height, width) if round(self.degrees / 90) % 2 else (width, height)

    @property
    def from_page(self) -> Affine:
        return turn_onto(self.page_size, self.degrees, self.size)


def _placed(
    drawing: Drawing, scan: Scan, plan: Plan, model: Model, from_page: Affine, size: tuple[int, int]
) -> Image.Image:
    """The restored scan where it belongs on a white canvas."""
    to_canvas = from_page @ scan.to_page
    height, width = scan.grey.shape
    colours = drawing.colours(inverse(scan.to_page), (width, height), scan.pictures)
    grey, zoom = deepened(scan.grey, colours), pitch(to_canvas)
    if abs(to_canvas[0, 1]) * height + abs(to_canvas[1, 0]) * width < 1:
        first, last = bounds(to_canvas, (0, 0, width, height)).round().astype(int)
        across, down = np.maximum(1, last - first).tolist()
        restored = restore(grey, plan, model, (across, down))
        if restored.size == size and not first.any():
            return restored
        canvas = Image.new("L", size, 255)
        canvas.paste(restored, tuple(first.tolist()))
        return canvas
    across, down = np.ceil(zoom * (width, height)).astype(int).tolist()
    to_restored = scaling(across / width, down / height) @ inverse(to_canvas)
    return restore(grey, plan, model, (across, down)).transform(
        size,
        Image.Transform.AFFINE,
        to_restored[:2].ravel().tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=255,
    )


def _the_rest(
    drawing: Drawing, scans: frozenset[Mark], from_page: Affine, size: tuple[int, int]
) -> Image.Image:
    """What shows on the page besides those scans."""
    render = partial(drawing.render, from_page, size)
    rest = render(without=scans)
    if rest.min() < 255:
        page = render()
        rest[(page == render(only=scans)) & (page != rest)] = 255  # it lies beneath a scan
    return Image.fromarray(rest)


def compose(
    drawing: Drawing,
    scans: list[tuple[Scan, Plan]],
    model: Model,
    frame: Frame,
    size: tuple[int, int],
    text_areas: Iterable[Box] | None = None,
) -> Image.Image:
    """The frame at `size` pixels. Given `text_areas`, they and all real text are left out."""
    from_page = scaling(*np.divide(size, frame.size)) @ frame.from_page
    canvas = _placed(drawing, *scans[0], model, from_page, size)
    for scan, plan in scans[1:]:
        canvas = ImageChops.darker(canvas, _placed(drawing, scan, plan, model, from_page, size))
    done: frozenset[Mark] = frozenset().union(*(scan.pictures for scan, _ in scans))
    done |= frozenset() if text_areas is None else drawing.text
    if drawing.has_more_than(done):
        canvas = ImageChops.darker(canvas, _the_rest(drawing, done, from_page, size))
    for box in text_areas or []:
        ImageDraw.Draw(canvas).polygon(corners(from_page, box).ravel().tolist(), 255)
    return canvas
