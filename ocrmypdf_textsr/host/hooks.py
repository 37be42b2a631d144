"""The hooks that OCRmyPDF calls."""

import argparse
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from ocrmypdf import OcrOptions, PageContext, PdfContext, hookimpl
from ocrmypdf.exceptions import BadArgsError
from ocrmypdf.helpers import available_cpu_count
from ocrmypdf.pdfinfo import PdfInfo
from PIL import Image

from ocrmypdf_textsr.host.image_input import admit_image
from ocrmypdf_textsr.host.page import PageFilter, write_preview
from ocrmypdf_textsr.host.settings import Settings, add_arguments, log
from ocrmypdf_textsr.host.visible import enlarge_visible
from ocrmypdf_textsr.model import Model, ModelError, load_model

_THREADS = "threads_for_textsr"
_MOST_THREADS = 4
_ENLARGED = "textsr_enlarged"


def _is_active(options: OcrOptions) -> bool:
    ocr_is_off = options.ocr_engine == "none" or options.tesseract.timeout == 0
    return Settings.of(options).when != "never" and not ocr_is_off


def _model(options: OcrOptions) -> Model:
    return load_model(Settings.of(options).model, options.extra_attrs.get(_THREADS, 1))


@contextmanager
def _or_else(consequence: str) -> Iterator[None]:
    """Whatever goes wrong in the plugin, OCRmyPDF can still do what it would have without it."""
    try:
        yield
    except Exception as error:
        log.warning("textsr: %s: %s", consequence, str(error) or type(error).__name__)
        log.debug("textsr: the failure in full", exc_info=True)


@hookimpl
def add_options(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)


@hookimpl
def check_options(options: OcrOptions) -> None:
    try:
        _model(options)
    except ModelError as error:
        raise BadArgsError(f"--textsr-model: {error}") from error
    admit_image(options)


@hookimpl
def validate(pdfinfo: PdfInfo, options: OcrOptions) -> None:
    """Share `--jobs` among the pages that run at once."""
    jobs = options.jobs or available_cpu_count()
    options.extra_attrs[_THREADS] = min(max(jobs // max(len(pdfinfo), 1), 1), _MOST_THREADS)


@hookimpl(tryfirst=True)
def rasterize_pdf_page(
    input_file: Path, output_file: Path, raster_device: str, pageno: int, options: OcrOptions | None
) -> Path | None:
    """Draw the preview that `--rotate-pages` judges. All other rasters stay OCRmyPDF's."""
    if raster_device == "jpeggray" and options and _is_active(options):
        with _or_else(f"page {pageno} gets ordinary orientation detection"):
            when = Settings.of(options).when
            if write_preview(input_file, pageno - 1, output_file, _model(options), when):
                return output_file
    return None


@hookimpl(wrapper=True)
def filter_ocr_image(
    page: PageContext, image: Image.Image
) -> Generator[None, Image.Image | None, Image.Image | None]:
    """Runs around other plugins' filters: if one returns a new image, that is what we enlarge."""
    filtered = yield
    options = page.options
    if not _is_active(options):
        return filtered
    raster = image if filtered is None else filtered
    retouched = raster is not image or bool(options.unpaper_args)
    with _or_else(f"page {page.pageno + 1} gets ordinary OCR"):
        better = PageFilter(page, _model(options), Settings.of(options).when)(raster, retouched)
        if better is not None:
            page.get_path(_ENLARGED).touch()
            return better
    return filtered


@hookimpl(wrapper=True)
def optimize_pdf(input_pdf: Path, context: PdfContext) -> Generator[None, object, object]:
    """The last stop at which the file may change, and the first with every page in place."""
    settings = Settings.of(context.options)
    pages = [p.pageno for p in context.get_page_contexts() if p.get_path(_ENLARGED).exists()]
    if settings.visible and pages:
        with _or_else("the visible pages stay as they were"):
            result = context.get_path("textsr_visible.pdf")
            enlarge_visible(input_pdf, result, pages, _model(context.options), settings.when)
            result.replace(input_pdf)
    return (yield)
