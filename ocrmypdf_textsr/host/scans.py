"""Find the scans on a page and read their own pixels.

A scan is the images that share one pixel pitch: a whole-page picture, or its strips or tiles.
PDFium draws them onto their own grid, so every encoding, colour space, mask and placement
takes the same road and no pixel is resampled.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from ocrmypdf.pdfinfo import PageInfo
from PIL import Image, ImageDraw

from ocrmypdf_textsr.host.drawing import Drawing, Picture
from ocrmypdf_textsr.host.geometry import (
    Affine,
    bounds,
    corners,
    inverse,
    pitch,
    scaling,
    shift,
    turn,
)
from ocrmypdf_textsr.paper import Grey, spread
from ocrmypdf_textsr.planning import Plan, Policy

_SAME_PITCH = 0.04
_LEAST_SHARE = 0.02  # of the page; smaller images are logos and icons
_MOST_SCANS = 8
_MAP_SIDE = 200


@dataclass(frozen=True)
class Scan:
    """A scan's pixels, turned as the page shows them, and where they lie on it.

    Whatever the page hides, under a redaction or a label, has been painted out.
    """

    grey: Grey
    to_page: Affine
    pictures: frozenset[Picture]

    @property
    def dpi(self) -> float:
        """Pixels for each 72 units of the page."""
        return float(72 / pitch(self.to_page).max())


def _groups(images: list[Picture]) -> list[list[Picture]]:
    """Images by pitch, coarsest first."""
    groups: list[list[Picture]] = []
    for image in sorted(images, key=lambda image: -image.pitch.prod()):
        if groups and np.allclose(image.pitch, groups[-1][0].pitch, rtol=_SAME_PITCH):
            groups[-1].append(image)
        else:
            groups.append([image])
    return groups


def _grid(
    group: list[Picture], to_frame: Affine, page: tuple[float, float]
) -> tuple[Affine, Affine]:
    """The map from the page to the group's own pixels, upright in the frame; and their box."""
    main = max(group, key=lambda image: image.size[0] * image.size[1])
    directions = (to_frame @ main.to_page)[:2, :2] / main.pitch
    swapped = abs(directions[0, 1]) > abs(directions[0, 0])
    upright = np.eye(3)
    upright[:2, :2] = np.where(directions < 0, -1, 1) * (np.eye(2)[::-1] if swapped else np.eye(2))
    to_pixels = upright @ inverse(main.to_page)
    extents = np.vstack([bounds(to_pixels @ image.to_page, (0, 0, *image.size)) for image in group])
    box = np.array([extents.min(axis=0), extents.max(axis=0)])
    return to_pixels, box.clip(*bounds(to_pixels, (0, 0, *page))).round()


def _squared(grey: Grey, to_page: Affine) -> tuple[Grey, Affine]:
    """Average the finer axis of oblong pixels, such as a fax's, down to the coarser."""
    ratios = (pitch(to_page).max() / pitch(to_page)).round(2)
    if ratios.max() < 1.25:
        return grey, to_page
    ratios = np.where(abs(ratios - ratios.round()) < 0.2, ratios.round(), ratios)
    size = np.maximum(1, grey.shape[::-1] // ratios)
    right, bottom = np.minimum(size * ratios, grey.shape[::-1]).tolist()
    whole = np.array_equal(ratios, ratios.round())
    method = Image.Resampling.BOX if whole else Image.Resampling.LANCZOS
    small = Image.fromarray(grey).resize(size.astype(int).tolist(), method, (0, 0, right, bottom))
    return np.asarray(small), to_page @ scaling(*ratios)


def _read(drawing: Drawing, group: list[Picture], to_frame: Affine) -> Scan:
    to_pixels, (first, last) = _grid(group, to_frame, drawing.size)
    to_pixels = shift(*-first) @ to_pixels
    width, height = np.maximum(1, last - first).astype(int).tolist()
    render = partial(drawing.render, to_pixels, (width, height))

    own = frozenset(group)
    grey = render(only=own)
    if drawing.has_more_than(own) and (changed := (page := render()) != grey).any():
        # The scan is covered wherever its ink makes next to no difference to the page.
        influence = np.abs(page.astype(np.int16) - render(without=own))
        covered = changed & (influence < (255 - grey) // 8)
        grey[spread(covered, 1, np.maximum)] = np.median(grey[::4, ::4])
    return Scan(*_squared(grey, inverse(to_pixels)), own)


def _under_finer_masks(images: list[Picture], info: PageInfo | None) -> list[Picture]:
    """The layers of an MRC page, whose text takes its detail from a mask.

    PDFium does not tell a mask's size, but OCRmyPDF gives an image the size of its mask.
    """
    masks = {(image.width, image.height) for image in (info.images if info else [])}
    masks -= {image.size for image in images}
    ratios = ((image, np.divide(mask, image.size)) for image in images for mask in masks)
    return [image for image, (x, y) in ratios if x > 1.2 and abs(x / y - 1) < _SAME_PITCH]


def find_scans(
    drawing: Drawing, degrees: float = 0, info: PageInfo | None = None
) -> Iterator[Scan]:
    """Each scan that shows on the page, coarsest first, upright once the page turns `degrees`."""
    images = [
        mark
        for mark in drawing.marks
        if isinstance(mark, Picture) and abs(np.linalg.det(mark.to_page)) > 1e-12
    ]
    masked = _under_finer_masks(images, info)
    groups = _groups([image for image in images if image not in masked])

    owners = Image.new("I", (_MAP_SIDE, _MAP_SIDE))
    to_map = scaling(_MAP_SIDE / drawing.size[0], _MAP_SIDE / drawing.size[1])
    for number, group in enumerate([*groups, masked], 1):
        for image in group:
            outline = corners(to_map @ image.to_page, (0, 0, *image.size))
            ImageDraw.Draw(owners).polygon(outline.ravel().tolist(), number)
    shares = np.bincount(np.asarray(owners).ravel(), minlength=len(groups) + 1)[1:][: len(groups)]

    for n in sorted(np.argsort(-shares)[:_MOST_SCANS]):
        if shares[n] >= _LEAST_SHARE * _MAP_SIDE**2:
            yield _read(drawing, groups[n], turn(degrees))


def planned(
    drawing: Drawing, policy: Policy, info: PageInfo | None = None, degrees: float = 0
) -> list[tuple[Scan, Plan]]:
    """Each scan, and what it needs."""
    scans, user_unit = find_scans(drawing, degrees, info), float(info.userunit) if info else 1
    return [(scan, policy.plan(scan.grey, scan.dpi / user_unit)) for scan in scans]


def to_enlarge(scans: list[tuple[Scan, Plan]]) -> list[tuple[Scan, Plan]]:
    return [(scan, plan) for scan, plan in scans if plan.enlarges]
