"""A PDF page as PDFium draws it, onto any pixel grid and with any of its objects left out."""

from collections.abc import Generator, Iterable, Iterator, Set
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

# PDFium is not thread-safe, so OCRmyPDF's workers and ours must queue at one lock.
from ocrmypdf.builtin_plugins.pypdfium import _pdfium_lock
from PIL import Image

from ocrmypdf_textsr.host.geometry import Affine, affine, pdf_matrix, pitch, scaling, shift, turn
from ocrmypdf_textsr.paper import Grey

_INSET = 0.05


@dataclass(frozen=True, eq=False)
class Mark:
    """One drawn object."""

    handle: Any


class Text(Mark):
    """Real text that shows."""


@dataclass(frozen=True, eq=False)
class Picture(Mark):
    """A drawn image, with the map from its pixels to the page."""

    size: tuple[int, int]
    to_page: Affine

    @property
    def pitch(self) -> NDArray[np.float64]:
        """Points from one pixel to the next, across and down the image."""
        return pitch(self.to_page)


class Drawing:
    """Page coordinates are points from the top left of the MediaBox, after /Rotate."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        left, bottom, right, top = page.get_mediabox()
        page.set_cropbox(left, bottom, right, top)
        self.size: tuple[float, float] = page.get_size()
        from_pdf = (
            shift(self.size[0] / 2, self.size[1] / 2)
            @ turn(-page.get_rotation())
            @ scaling(1, -1)
            @ shift(-(left + right) / 2, -(top + bottom) / 2)
        )
        self._has_annotations: bool = raw.FPDFPage_GetAnnotCount(page) > 0
        self.has_invisible_text = False
        self.marks = list(self._marks(None, from_pdf))

    def _marks(self, form: pdfium.PdfObject | None, outer: Affine) -> Iterator[Mark]:
        for item in self._page.get_objects(max_depth=1, form=form):
            if item.type == raw.FPDF_PAGEOBJ_FORM:
                yield from self._marks(item, outer @ affine(*item.get_matrix().get()))
            elif item.type == raw.FPDF_PAGEOBJ_IMAGE and min(size := item.get_px_size()) > 0:
                placed = affine(*item.get_matrix().get())
                to_unit = shift(0, 1) @ scaling(1 / size[0], -1 / size[1])
                # PDFium rounds an image's edges outwards, so a rounding error stretches it by a
                # pixel and blurs all of it. Drawn a hair too small, it lands on its own pixels.
                x, y = _INSET / size[0], _INSET / size[1]
                inset = placed @ affine(1 - 2 * x, 0, 0, 1 - 2 * y, x, y)
                item.set_matrix(pdfium.PdfMatrix(*pdf_matrix(inset)))
                yield Picture(item, size, outer @ placed @ to_unit)
            elif item.type != raw.FPDF_PAGEOBJ_TEXT:
                yield Mark(item)
            elif raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                self.has_invisible_text = True
            else:
                yield Text(item)

    @property
    def text(self) -> frozenset[Mark]:
        return frozenset(mark for mark in self.marks if isinstance(mark, Text))

    def has_more_than(self, marks: Set[Mark]) -> bool:
        return self._has_annotations or len(marks) < len(self.marks)

    def contents(self, picture: Picture) -> tuple[bytes, Image.Image]:
        """An image's stored bytes, and its own pixels in L or RGB, with no mask applied."""
        with _pdfium_lock:
            bitmap = picture.handle.get_bitmap(render=False)
            pixels = bitmap.to_pil().convert("L" if bitmap.mode == "L" else "RGB")
            bitmap.warn_on_close = False  # `pixels` is a copy
            bitmap.close()
            return bytes(picture.handle.get_data(decode_simple=False)), pixels

    def render(
        self,
        to_pixels: Affine,
        size: tuple[int, int],
        *,
        only: Set[Mark] | None = None,
        without: Set[Mark] = frozenset(),
    ) -> Grey:
        """The whole page with its annotations, or `only` some marks, or all but some."""
        without = without if only is None else set(self.marks) - only
        flags = raw.FPDF_ANNOT if only is None else 0
        return self._draw(np.full(size[::-1], 255, np.uint8), to_pixels, without, flags)

    def colours(self, to_pixels: Affine, size: tuple[int, int], only: Set[Mark]) -> Image.Image:
        """Some marks in RGB."""
        pixels = np.full((*size[::-1], 3), 255, np.uint8)
        self._draw(pixels, to_pixels, set(self.marks) - only, raw.FPDF_REVERSE_BYTE_ORDER)
        return Image.fromarray(pixels)

    def _draw(self, pixels: Grey, to_pixels: Affine, without: Set[Mark], flags: int) -> Grey:
        kind = raw.FPDFBitmap_BGR if pixels.ndim == 3 else raw.FPDFBitmap_Gray
        size = pixels.shape[1::-1]
        with _pdfium_lock:
            bitmap = raw.FPDFBitmap_CreateEx(*size, kind, pixels.ctypes, pixels.strides[0])
            for mark in without:
                raw.FPDFPageObj_SetIsActive(mark.handle, False)
            matrix, clip = raw.FS_MATRIX(*pdf_matrix(to_pixels)), raw.FS_RECTF(0, 0, *size)
            raw.FPDF_RenderPageBitmapWithMatrix(bitmap, self._page, matrix, clip, flags)
            for mark in without:
                raw.FPDFPageObj_SetIsActive(mark.handle, True)
            raw.FPDFBitmap_Destroy(bitmap)
        return pixels


def drawings(pdf: Path, indices: Iterable[int]) -> Generator[Drawing]:
    """Each is valid until the next. PDFium's lock is held only in calls, so other pages go on."""
    with _pdfium_lock:
        document = pdfium.PdfDocument(pdf)
    try:
        for index in indices:
            with _pdfium_lock:
                drawing = Drawing(page := document[index])
            yield drawing
            with _pdfium_lock:
                page.close()
    finally:
        with _pdfium_lock:
            document.close()


@contextmanager
def open_drawing(pdf: Path, index: int) -> Iterator[Drawing]:
    with closing(drawings(pdf, [index])) as pages:
        yield next(pages)
