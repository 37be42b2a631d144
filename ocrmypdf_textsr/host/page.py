"""One page's way from OCRmyPDF's raster to the image that Tesseract reads."""

from dataclasses import dataclass, replace

import numpy as np
from ocrmypdf import OcrOptions, PageContext
from PIL import Image

from ocrmypdf_textsr.colours import deepened
from ocrmypdf_textsr.host.alignment import turn_between
from ocrmypdf_textsr.host.compose import Box, Frame, compose
from ocrmypdf_textsr.host.drawing import Drawing, open_drawing
from ocrmypdf_textsr.host.geometry import scaling
from ocrmypdf_textsr.host.scans import Scan, planned, to_enlarge
from ocrmypdf_textsr.model import Model, log
from ocrmypdf_textsr.planning import Plan, Policy
from ocrmypdf_textsr.restore import MAX_PIXELS, MAX_SIDE, capped_size, restore

_SHARP_DPI = 300


def size_within_limits(options: OcrOptions, width: float, height: float) -> tuple[int, int]:
    """OCRmyPDF applies its own limits before our filter, so we must apply them again."""
    megapixels = getattr(options, "max_ocr_image_mpixels", None)  # absent in early 17.x
    tesseract = options.tesseract
    side = tesseract.downsample_above if tesseract.downsample_large_images else MAX_SIDE
    pixels = min(MAX_PIXELS, (megapixels or MAX_PIXELS) * 1e6)
    return capped_size(width, height, pixels, min(side, MAX_SIDE))


def _tagged(image: Image.Image, dpi: float, plan: Plan) -> Image.Image:
    image.info["dpi"] = (dpi * plan.dpi_correction,) * 2
    image.encoderinfo = {"compress_level": 0}  # the file is read once, and at once
    return image


@dataclass(frozen=True)
class PageFilter:
    page: PageContext
    models: list[Model]
    policy: Policy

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

    def _real_text(self, drawing: Drawing) -> list[Box] | None:
        """The text areas that OCRmyPDF keeps from OCR, so that no word is in the file twice."""
        options, height = self.page.options, drawing.size[1]
        if options.force_ocr:
            return None
        areas = self.page.pageinfo.get_textareas(visible=options.redo_ocr or None, corrupt=None)
        boxes = ([float(edge) for edge in area] for area in areas)
        return [(left, height - top, right, height - bottom) for left, bottom, right, top in boxes]

    def _from_raster(self, raster: Image.Image, scan: Scan, plan: Plan) -> list[Image.Image]:
        """Enlarge the raster itself, when it is no longer just a view of the page."""
        info = self.page.pageinfo
        dpi = max(raster.size) / float(max(info.width_inches, info.height_inches))
        shrink = min(1, scan.dpi / float(info.userunit) / dpi)
        small = raster.convert("L").resize(capped_size(*np.multiply(raster.size, shrink)))
        size = size_within_limits(self.page.options, *np.multiply(small.size, plan.zoom))
        plan = replace(plan, grid=None, is_sideways=False)  # the raster may have been turned
        grey = deepened(np.asarray(small), raster)
        views = (restore(grey, plan, model, size) for model in self.models)
        return [_tagged(view, dpi * size[0] / raster.width, plan) for view in views]

    def _views(
        self, drawing: Drawing, scans: list[tuple[Scan, Plan]], raster: Image.Image, retouched: bool
    ) -> list[Image.Image]:
        page, info = self.page, self.page.pageinfo
        if not (small := to_enlarge(scans)):
            return []
        frame = None if retouched else self._frame(drawing, raster, small[-1][0].dpi)
        if frame is None:
            return self._from_raster(raster, *scans[-1]) if scans[-1][1].enlarges else []
        if round(frame.degrees / 90) % 4:
            small = to_enlarge(planned(drawing, self.policy, info, frame.degrees)) or small

        dpi = max(scan.dpi * plan.zoom for scan, plan in small)
        if len(small) < len(scans) or info.has_vector or (page.options.force_ocr and drawing.text):
            dpi = max(dpi, min(_SHARP_DPI, raster.info["dpi"][0]))
        size = size_within_limits(page.options, *np.multiply(frame.size, dpi / 72))
        dpi = size[0] / frame.size[0] * 72 / float(info.userunit)
        blanks = self._real_text(drawing)
        views = (compose(drawing, small, model, frame, size, blanks) for model in self.models)
        return [_tagged(view, dpi, small[0][1]) for view in views]

    def __call__(
        self, raster: Image.Image, retouched: bool
    ) -> tuple[list[Plan], list[Image.Image]]:
        """Each scan's plan, and each model's image of the same area as `raster`.

        There are no images if the page needs nothing. The pixels of `raster` then stay unread.
        """
        with open_drawing(self.page.origin, self.page.pageno) as drawing:
            scans = planned(drawing, self.policy, self.page.pageinfo)
            plans = [plan for _, plan in scans]
            log.info("textsr: %s", "; ".join(map(str, plans)) or "no scan on this page")
            return plans, self._views(drawing, scans, raster, retouched)
