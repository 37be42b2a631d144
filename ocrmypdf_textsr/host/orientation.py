"""`--rotate-pages` for small text.

On an enlarged preview, Tesseract's detector finds the angle, but is seldom sure enough for OCRmyPDF
to act. Reading a sample both ways settles it.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pikepdf
from ocrmypdf import OcrOptions, OrientationConfidence
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from PIL import Image, JpegImagePlugin

from ocrmypdf_textsr.host.compose import Frame, compose
from ocrmypdf_textsr.host.drawing import open_drawing
from ocrmypdf_textsr.host.fallback import or_else
from ocrmypdf_textsr.host.reading import read_lines
from ocrmypdf_textsr.host.scans import planned, to_enlarge
from ocrmypdf_textsr.languages import Trait
from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.paper import pool, spread
from ocrmypdf_textsr.planning import Policy
from ocrmypdf_textsr.restore import capped_size

_OURS = b"textsr"
_LARGER = 1.25  # the detector needs larger letters than the recogniser
_CELL, _REACH = 64, 5  # the sample reaches this many cells from its middle one
_SURE_WORD = 0.8
_LEAST_LETTERS, _LEAST_RATIO = 20, 3
_CONFIRMED = 15.0  # just above OCRmyPDF's default `--rotate-pages-threshold`


def write_preview(pdf: Path, index: int, target: Path, model: Model, policy: Policy) -> bool:
    """Save the page large enough for orientation detection, if its text is small."""
    policy = replace(policy, traits=policy.traits & ~Trait.STACKED)  # which would keep it small
    with open_drawing(pdf, index) as drawing:
        if not (small := to_enlarge(planned(drawing, policy))):
            return False
        dpi = _LARGER * max(scan.dpi * plan.zoom for scan, plan in small)
        size = capped_size(*np.multiply(drawing.size, dpi / 72))
        image = compose(drawing, small, model, Frame(drawing.size), size)
    image.save(target, "JPEG", quality=90, dpi=(300, 300), comment=_OURS)
    return True


def has_own_rotation(pdf: Path, index: int) -> bool:
    with pikepdf.open(pdf) as document:
        return bool(document.pages[index].get("/Rotate", 0) % 360)


def turned(raster: Path, degrees: int) -> Path:
    """Turn an image file anticlockwise by a right angle or two, in place."""
    with Image.open(raster) as image:
        dpi = image.info["dpi"][:: -1 if degrees % 180 else 1]
        result = image.rotate(degrees, expand=True)
    result.save(raster, dpi=dpi)
    return raster


def _busiest_part(image: Image.Image) -> Image.Image:
    inked = np.asarray(image) < 128
    edges = pool((inked[:, 1:] != inked[:, :-1]).view(np.uint8), _CELL // 8, np.add)
    counts = spread(pool(edges.astype(np.int32), 8, np.add), _REACH, np.add)
    top, left = (max(0, int(n) - _REACH) * _CELL for n in divmod(counts.argmax(), counts.shape[1]))
    side = (2 * _REACH + 1) * _CELL
    return image.crop((left, top, min(left + side, image.width), min(top + side, image.height)))


def _reads_better_turned(preview: Path, degrees: int, options: OcrOptions) -> bool:
    with JpegImagePlugin.JpegImageFile(preview) as image:
        if image.info.get("comment") != _OURS:
            return False
        sample = _busiest_part(image)

    def sure_letters(image: Image.Image) -> int:
        path, seconds = preview.with_suffix(".sample.png"), options.tesseract.timeout
        words = read_lines(image, path, options, seconds).words
        return sum(len(w.text) for w in words if (w.confidence or 0) > _SURE_WORD and w.text[2:])

    letters = sure_letters(sample.rotate(degrees, expand=True))
    return letters >= _LEAST_LETTERS and letters >= _LEAST_RATIO * sure_letters(sample)


class OrientingEngine(TesseractOcrEngine):
    @staticmethod
    def get_orientation(input_file: Path, options: OcrOptions) -> OrientationConfidence:
        found: OrientationConfidence = TesseractOcrEngine.get_orientation(input_file, options)
        if found.angle and found.confidence < options.rotate_pages_threshold <= _CONFIRMED:
            with or_else("a page gets ordinary orientation detection"):
                if _reads_better_turned(input_file, found.angle, options):
                    return OrientationConfidence(found.angle, _CONFIRMED)
        return found
