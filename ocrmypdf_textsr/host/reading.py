"""Read an image with OCRmyPDF's own Tesseract engine, under the user's options."""

from copy import deepcopy
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ocrmypdf import BoundingBox, OcrClass, OcrElement, OcrOptions
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from ocrmypdf.hocrtransform import HocrParser
from PIL import Image

from ocrmypdf_textsr.layout.hanging import part_hanging_letters

_UNIFORM_BLOCK = 6
_WORD_BREAKS = "ocrmypdf.hocrtransform.word_breaks"


def read_tree(image: Path, options: OcrOptions) -> tuple[OcrElement, str]:
    """Tesseract's reading and its plain text. The tree is empty if it gave up on the image."""
    hocr, text = image.with_suffix(".textsr.hocr"), image.with_suffix(".textsr.txt")
    TesseractOcrEngine.generate_hocr(image, hocr, text, options)
    plain = text.read_text(encoding="utf-8")
    if hocr.stat().st_size:
        page = HocrParser(hocr).parse()
        if find_spec(_WORD_BREAKS):  # hOCR splits Korean words; OCRmyPDF 17.17 can mend that
            import_module(_WORD_BREAKS).apply_word_breaks(page, plain)
        return page, plain
    with Image.open(image) as opened:
        box, dpi = BoundingBox(0, 0, *opened.size), opened.info["dpi"][0]
    return OcrElement(OcrClass.PAGE, box, dpi=dpi), plain


def read_lines(image: Image.Image, path: Path, options: OcrOptions, seconds: float) -> OcrElement:
    """Mark up `image`, save it at `path`, and read it as upright lines, without layout analysis."""
    part_hanging_letters(image, options.languages)
    image.save(path, dpi=(300, 300), compress_level=0)
    # `options.tesseract` lives in `extra_attrs`, which other pages share.
    own = options.model_copy(update={"extra_attrs": deepcopy(options.extra_attrs)})
    own.tesseract.pagesegmode, own.tesseract.timeout = _UNIFORM_BLOCK, max(seconds, 1e-3)
    return read_tree(path, own)[0]
