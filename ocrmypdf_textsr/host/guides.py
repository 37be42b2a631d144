"""Help Tesseract find a page's lines, with steps that the page can do without."""

from ocrmypdf import OcrOptions
from PIL import Image

from ocrmypdf_textsr.curl import find_curl
from ocrmypdf_textsr.host.fallback import or_else
from ocrmypdf_textsr.layout import draw_guides
from ocrmypdf_textsr.layout.hanging import part_hanging_letters

_MODES_WITH_LAYOUT = (None, 1, 3)  # in other modes, Tesseract might read a rule


def straighten(views: list[Image.Image], index: int) -> None:
    """Take the same curl out of each view of a page, in place."""
    with or_else(f"page {index + 1} keeps any curl"):
        if curl := find_curl(views[0]):
            for view in views:
                curl.undo(view)


def guide(image: Image.Image, options: OcrOptions, index: int) -> bool:
    """Whether any were drawn. A failure costs the page only its guides."""
    count = 0
    with or_else(f"page {index + 1} is read without its layout guides"):
        count += part_hanging_letters(image, options.languages)
        if options.tesseract.pagesegmode in _MODES_WITH_LAYOUT:
            count += draw_guides(image)
    return count > 0
