"""The hooks that OCRmyPDF calls."""

import argparse
from collections.abc import Generator
from pathlib import Path

from ocrmypdf import OcrEngine, OcrOptions, PageContext, PdfContext, hookimpl
from ocrmypdf.builtin_plugins import pypdfium
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from ocrmypdf.exceptions import BadArgsError
from ocrmypdf.helpers import Resolution, available_cpu_count
from ocrmypdf.pdfinfo import PdfInfo
from PIL import Image

from ocrmypdf_textsr.host import report
from ocrmypdf_textsr.host.engine import LevellingEngine, gentle_view_path, rereading
from ocrmypdf_textsr.host.fallback import or_else
from ocrmypdf_textsr.host.guides import guide, straighten
from ocrmypdf_textsr.host.image_input import admit_image
from ocrmypdf_textsr.host.orientation import (
    OrientingEngine,
    has_own_rotation,
    turned,
    write_preview,
)
from ocrmypdf_textsr.host.page import PageFilter
from ocrmypdf_textsr.host.settings import Settings, add_arguments
from ocrmypdf_textsr.host.visible import enlarge_visible
from ocrmypdf_textsr.model import Model, ModelError, find_model, load_model
from ocrmypdf_textsr.planning import Policy
from ocrmypdf_textsr.resampling import Interpolation

_THREADS, _MODEL = "threads_for_textsr", "model_for_textsr"
_MOST_THREADS = 4


def _does_ocr(options: OcrOptions) -> bool:
    return options.ocr_engine != "none" and options.tesseract.timeout != 0


def _model(options: OcrOptions) -> Model:
    return load_model(options.extra_attrs[_MODEL], options.extra_attrs.get(_THREADS, 1))


def _policy(options: OcrOptions) -> Policy:
    return Policy.for_languages(options.languages, Settings.of(options).when)


def _help_layout(page: PageContext, views: list[Image.Image]) -> None:
    """Our own engine draws the guides later, on the level page. Other engines need no help."""
    engine = page.plugin_manager.get_ocr_engine(options=page.options)
    if isinstance(engine, TesseractOcrEngine):
        straighten(views, page.pageno)
        if not isinstance(engine, LevellingEngine) or page.options.pdf_renderer == "sandwich":
            guide(views[0], page.options, page.pageno)


@hookimpl
def add_options(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)


@hookimpl
def check_options(options: OcrOptions) -> None:
    settings = Settings.of(options)
    try:
        options.extra_attrs[_MODEL] = str(find_model(settings.model))
        _model(options)
    except ModelError as error:
        raise BadArgsError(f"--textsr-model: {error}") from error
    if settings.report is not None:
        report.prepare(Path(settings.report), options)
    admit_image(options)


@hookimpl
def validate(pdfinfo: PdfInfo, options: OcrOptions) -> None:
    """Share `--jobs` among the pages that run at once."""
    jobs = options.jobs or available_cpu_count()
    options.extra_attrs[_THREADS] = min(max(jobs // max(len(pdfinfo), 1), 1), _MOST_THREADS)


@hookimpl(tryfirst=True)
def rasterize_pdf_page(
    input_file: Path,
    output_file: Path,
    raster_device: str,
    raster_dpi: Resolution[float],
    pageno: int,
    page_dpi: Resolution[float] | None,
    rotation: int | None,
    filter_vector: bool,
    stop_on_soft_error: bool,
    options: OcrOptions | None,
    use_cropbox: bool,
) -> Path | None:
    """Serve `--rotate-pages`: draw its preview, and turn a page that already has a /Rotate."""
    with or_else(f"page {pageno} is turned in the ordinary way"):
        if rotation and has_own_rotation(input_file, pageno - 1):
            # OCRmyPDF's PDFium rasteriser would put the correction in its place, not add to it.
            unturned = pypdfium.rasterize_pdf_page(
                *(input_file, output_file, raster_device, raster_dpi, pageno, page_dpi, 0),
                *(filter_vector, stop_on_soft_error, options, use_cropbox),
            )
            return turned(unturned, rotation) if unturned else None
    if raster_device == "jpeggray" and options and _does_ocr(options):
        with or_else(f"page {pageno} gets ordinary orientation detection"):
            if write_preview(
                input_file, pageno - 1, output_file, _model(options), _policy(options)
            ):
                return output_file
    return None


@hookimpl(wrapper=True)
def filter_ocr_image(
    page: PageContext, image: Image.Image
) -> Generator[None, Image.Image | None, Image.Image | None]:
    """Runs around other plugins' filters: if one returns a new image, that is what we enlarge."""
    filtered = yield
    options, settings = page.options, Settings.of(page.options)
    if not _does_ocr(options):
        return filtered
    raster = image if filtered is None else filtered
    retouched = raster is not image or bool(options.unpaper_args)
    with or_else(f"page {page.pageno + 1} gets ordinary OCR") as causes:
        models = [_model(options), *[Interpolation()] * settings.reread]
        plans, views = PageFilter(page, models, _policy(options))(raster, retouched)
        if views:
            _help_layout(page, views)
        scans = [plan.record() for plan in plans]
        action = "enlarged" if views else "left alone"
        report.note(page.work_folder, page.pageno, action=action, scans=scans)
        for gentle in views[1:]:
            gentle.save(gentle_view_path(page.work_folder, page.pageno), compress_level=0)
        return views[0] if views else filtered
    report.note(page.work_folder, page.pageno, action="failed", cause=causes[0])
    return filtered


@hookimpl(wrapper=True)
def get_ocr_engine(options: OcrOptions | None) -> Generator[None, OcrEngine, OcrEngine]:
    engine = yield
    if not (options and _does_ocr(options)):
        return engine
    if Settings.of(options).reread:
        return rereading(engine, options)
    if type(engine) is not TesseractOcrEngine:
        return engine
    if options.deskew:
        return LevellingEngine()
    return OrientingEngine() if options.rotate_pages else engine


@hookimpl(wrapper=True)
def optimize_pdf(input_pdf: Path, context: PdfContext) -> Generator[None, object, object]:
    """The last stop at which the file may change, and the first with every page in place."""
    options, indices = context.options, range(len(context.pdfinfo))
    settings = Settings.of(options)
    if settings.visible:
        with or_else("the visible pages stay as they were"):
            actions = (report.notes(context.work_folder, n).get("action") for n in indices)
            pages = [n for n, action in enumerate(actions) if action == "enlarged"]
            result = context.get_path("textsr_visible.pdf")
            enlarge_visible(input_pdf, result, pages, _model(options), _policy(options))
            result.replace(input_pdf)
    if settings.report is not None:
        report.write(Path(settings.report), context, settings.model)
    return (yield)
