"""One page's way from OCRmyPDF's raster to the image that Tesseract reads."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ocrmypdf import OcrOptions, PageContext
from PIL import Image

from ocrmypdf_textsr.host.alignment import turn_between
from ocrmypdf_textsr.host.compose import Box, Frame, compose
from ocrmypdf_textsr.host.drawing import Drawing, open_drawing
from ocrmypdf_textsr.host.geometry import scaling
from ocrmypdf_textsr.host.scans import Scan, find_scans, planned
from ocrmypdf_textsr.host.settings import log
from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.planning import Plan, When
from ocrmypdf_textsr.restore import MAX_PIXELS, MAX_SIDE, capped_size, restore

_SHARP_DPI = 300


def size_within_limits(options: OcrOptions, width: float, height: float) -> tuple[int, int]:
    """OCRmyPDF applies its own limits before our filter, so we must apply them again."""
    megapixels = getattr(options, "max_ocr_image_mpixels", None)  # absent in early 17.x
    tesseract = options.tesseract
    side = tesseract.downsample_above if tesseract.downsample_large_images else MAX_SIDE
    pixels = min(MAX_PIXELS, (megapixels or MAX_PIXELS) * 1e6)
    return capped_size(width, height, pixels, min(side, MAX_SIDE))


def _tagged(image: Image.Image, dpi: float) -> Image.Image:
    image.info["dpi"] = (dpi, dpi)
    image.encoderinfo = {"compress_level": 0}  # the file is read once, and at once
    return image


def write_preview(pdf: Path, index: int, target: Path, model: Model, when: When) -> bool:
    """Save the page large enough for orientation detection, if its text is small."""
    with open_drawing(pdf, index) as drawing:
        if not (small := [pair for pair in planned(find_scans(drawing), when) if pair[1].enlarges]):
            return False
        dpi = max(scan.dpi * plan.zoom for scan, plan in small)
        size = capped_size(*np.multiply(drawing.size, dpi / 72))
        image = compose(drawing, small, model, Frame(drawing.size), size)
    image.save(target, "JPEG", quality=90, dpi=(_SHARP_DPI, _SHARP_DPI))
    return True


@dataclass(frozen=True)
class PageFilter:
    page: PageContext
    model: Model
    when: When

    def _scans(self, drawing: Drawing, frame: Frame) -> list[tuple[Scan, Plan]]:
        info = self.page.pageinfo
        sizes = {(image.width, image.height) for image in info.images}
        return planned(find_scans(drawing, frame.degrees, sizes), self.when, float(info.userunit))

    def _frame(self, drawing: Drawing, raster: Image.Image, dpi: float) -> Frame | None:
        """How OCRmyPDF turned the page to make `raster`, if that can be told."""
        options = self.page.options
        if not (options.deskew or options.rotate_pages):
            return Frame(drawing.size)
        shrink = min(1, max(drawing.size) * dpi / 72 / max(raster.size), 2000 / max(raster.size))
        after = raster.convert("L").resize(capped_size(*np.multiply(raster.size, shrink)))
        zoom = max(after.size) / max(drawing.size)
        before = drawing.render(scaling(zoom, zoom), capped_size(*np.multiply(drawing.size, zoom)))
        degrees = turn_between(before, np.asarray(after))
        return None if degrees is None else Frame(drawing.size, degrees)

    def _real_text(self, drawing: Drawing) -> list[Box]:
        """The text areas that OCRmyPDF keeps from OCR, so that no word is in the file twice."""
        options, height = self.page.options, drawing.size[1]
        if options.force_ocr:
            return []
        areas = self.page.pageinfo.get_textareas(visible=options.redo_ocr or None, corrupt=None)
        boxes = ([float(edge) for edge in area] for area in areas)
        return [(left, height - top, right, height - bottom) for left, bottom, right, top in boxes]

    def _from_raster(self, raster: Image.Image, scan: Scan, plan: Plan) -> Image.Image:
        """Enlarge the raster itself, when it is no longer just a view of the page."""
        shrink = min(1, scan.dpi / raster.info["dpi"][0] * float(self.page.pageinfo.userunit))
        small = raster.convert("L").resize(capped_size(*np.multiply(raster.size, shrink)))
        size = size_within_limits(self.page.options, *np.multiply(small.size, plan.zoom))
        restored = restore(np.asarray(small), plan, self.model, size)
        return _tagged(restored, raster.info["dpi"][0] * size[0] / raster.width)

    def __call__(self, raster: Image.Image, retouched: bool) -> Image.Image | None:
        """A better image of the same area, or None to keep `raster`, whose pixels stay unread."""
        page = self.page
        with open_drawing(page.origin, page.pageno) as drawing:
            scans = self._scans(drawing, Frame(drawing.size))
            log.info("textsr: %s", "; ".join(str(p) for _, p in scans) or "no scan on this page")
            if not (small := [(scan, plan) for scan, plan in scans if plan.enlarges]):
                return None
            frame = None if retouched else self._frame(drawing, raster, small[-1][0].dpi)
            if frame is None:
                return self._from_raster(raster, *scans[-1]) if scans[-1][1].enlarges else None
            if round(frame.degrees / 90) % 4:
                small = [pair for pair in self._scans(drawing, frame) if pair[1].enlarges]

            dpi = max(scan.dpi * plan.zoom for scan, plan in small)
            if (
                len(small) < len(scans)
                or page.pageinfo.has_vector
                or (page.options.force_ocr and page.pageinfo.has_text)
            ):
                dpi = max(dpi, min(_SHARP_DPI, raster.info["dpi"][0]))
            size = size_within_limits(page.options, *np.multiply(frame.size, dpi / 72))
            image = compose(drawing, small, self.model, frame, size, self._real_text(drawing))
        return _tagged(image, size[0] / frame.size[0] * 72 / float(page.pageinfo.userunit))
