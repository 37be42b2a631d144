"""Super-resolve low-resolution scans before OCR: `ocrmypdf --plugin ocrmypdf_textsr`."""

from ocrmypdf_textsr.api import enlarge, plan
from ocrmypdf_textsr.host.hooks import (
    add_options,
    check_options,
    filter_ocr_image,
    get_ocr_engine,
    optimize_pdf,
    rasterize_pdf_page,
    validate,
)
from ocrmypdf_textsr.model import ModelError
from ocrmypdf_textsr.planning import Plan, Reason

__all__ = [
    "ModelError",
    "Plan",
    "Reason",
    "add_options",
    "check_options",
    "enlarge",
    "filter_ocr_image",
    "get_ocr_engine",
    "optimize_pdf",
    "plan",
    "rasterize_pdf_page",
    "validate",
]
