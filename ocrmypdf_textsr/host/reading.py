"""Read an image with OCRmyPDF's own Tesseract engine, under the user's options."""

from copy import deepcopy
from pathlib import Path

from ocrmypdf import BoundingBox, OcrClass, OcrElement, OcrOptions
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from ocrmypdf.hocrtransform import HocrParser
from PIL import Image

_UNIFORM_BLOCK = 6


def read_tree(image: Path, options: OcrOptions) -> tuple[OcrElement, str]:
    """Tesseract's reading and its plain text. The tree is empty if it gave up on the image."""
    hocr, text = image.with_suffix(".textsr.hocr"), image.with_suffix(".textsr.txt")
    TesseractOcrEngine.generate_hocr(image, hocr, text, options)
    if hocr.stat().st_size:
        return HocrParser(hocr).parse(), text.read_text(encoding="utf-8")
    with Image.open(image) as opened:
        box, dpi = BoundingBox(0, 0, *opened.size), opened.info["dpi"][0]
    return OcrElement(OcrClass.PAGE, box, dpi=dpi), text.read_text(encoding="utf-8")


def read_lines(image: Image.Image, path: Path, options: OcrOptions, seconds: float) -> OcrElement:
    """Save `image` at `path`, and read it as upright lines, without layout analysis."""
    image.save(path, dpi=(300, 300), compress_level=0)
    # `options.tesseract` lives in `extra_attrs`, which other pages share.
    own = options.model_copy(update={"extra_attrs": deepcopy(options.extra_attrs)})
    own.tesseract.pagesegmode, own.tesseract.timeout = _UNIFORM_BLOCK, max(seconds, 1e-3)
    return read_tree(path, own)[0]
