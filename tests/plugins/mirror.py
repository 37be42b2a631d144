"""Another image filter: it mirrors the page."""

from ocrmypdf import hookimpl
from PIL import ImageOps


@hookimpl
def filter_ocr_image(page, image):
    return ImageOps.mirror(image)
