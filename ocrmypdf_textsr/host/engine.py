"""OCRmyPDF's own Tesseract engine, made to read pages level, and with a second reading."""

from dataclasses import replace
from pathlib import Path
from time import monotonic

from ocrmypdf import OcrElement, OcrOptions, __version__
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from ocrmypdf.exceptions import BadArgsError
from PIL import Image, PngImagePlugin

from ocrmypdf_textsr.host import report
from ocrmypdf_textsr.host.fallback import or_else
from ocrmypdf_textsr.host.guides import guide
from ocrmypdf_textsr.host.levelling import Levelling
from ocrmypdf_textsr.host.orientation import OrientingEngine
from ocrmypdf_textsr.host.page import size_within_limits
from ocrmypdf_textsr.host.reading import read_lines, read_tree
from ocrmypdf_textsr.reread.revise import DOWNWARDS, page_text, revise
from ocrmypdf_textsr.reread.scripts import can_be_reread
from ocrmypdf_textsr.skew import skew

_MODES_WITHOUT_OCR = (0, 2)
_MISPLACES_DOWNWARD_LINES = tuple(map(int, __version__.split(".")[:2])) < (17, 13)


def gentle_view_path(work_folder: Path, index: int) -> Path:
    """Where the image filter leaves a page's other view for the engine."""
    return work_folder / f"textsr_gentle_{index}.png"


def _open(path: Path) -> Image.Image:
    """Our own images may pass `--max-image-mpixels`, which guards against the user's input."""
    with PngImagePlugin.PngImageFile(path) as image:
        return image.copy()


def _shift_downward_lines(page: OcrElement) -> None:
    """Before 17.13, OCRmyPDF draws such a line to the left of its box."""
    for line in page.lines:
        if line.textangle == DOWNWARDS and (box := line.bbox):
            line.bbox = replace(box, left=box.right, right=box.right + box.width)


def _level(
    input_file: Path, options: OcrOptions, index: int, *, keep_bare: bool = False
) -> tuple[Image.Image, Levelling, Path] | None:
    """A page's level image, how it was turned, and the file of it with its guides.

    The image has them too, unless `keep_bare`. None for a page that we did not enlarge.
    """
    if report.notes(input_file.parent, index).get("action") == "enlarged":
        with or_else(f"page {index + 1} is read as it lies"):
            crooked, path = _open(input_file), input_file
            turn = Levelling(crooked.size, skew(crooked))
            if size_within_limits(options, *turn.level_size) != turn.level_size:
                turn = Levelling(crooked.size, 0)
            image = turn.level(crooked)
            marked = image.copy() if keep_bare else image
            if guide(marked, options, index) or turn.degrees:
                path = input_file.with_suffix(".level.png")
                marked.save(path, dpi=crooked.info["dpi"], compress_level=0)
            return image, turn, path
    return None


class LevellingEngine(OrientingEngine):
    @staticmethod
    def supports_generate_ocr() -> bool:
        return True

    @staticmethod
    def generate_ocr(
        input_file: Path, options: OcrOptions, page_number: int = 0
    ) -> tuple[OcrElement, str]:
        if not (level := _level(input_file, options, page_number)):
            return read_tree(input_file, options)
        _, turn, path = level
        page, text = read_tree(path, options)
        turn.put_back(page)
        return page, text


class RereadingEngine(LevellingEngine):
    @staticmethod
    def generate_ocr(
        input_file: Path, options: OcrOptions, page_number: int = 0
    ) -> tuple[OcrElement, str]:
        deadline = monotonic() + options.tesseract.timeout
        if not (level := _level(input_file, options, page_number, keep_bare=True)):
            return read_tree(input_file, options)
        image, turn, path = level
        page, text = read_tree(path, options)
        gentle = gentle_view_path(input_file.parent, page_number)

        def read(sheet: Image.Image) -> OcrElement:
            path = gentle.with_suffix(".sheet.png")
            reading = read_lines(sheet, path, options, deadline - monotonic())
            if monotonic() > deadline:
                raise TimeoutError("--tesseract-timeout ran out")
            return reading

        if monotonic() < deadline and can_be_reread(text):
            with or_else(f"page {page_number + 1} keeps its first reading"):
                verdicts = revise(page, image, turn.level(_open(gentle)), read)
                report.note_verdicts(input_file.parent, page_number, turn, verdicts)
                text = page_text(page)
                if _MISPLACES_DOWNWARD_LINES:
                    _shift_downward_lines(page)
        turn.put_back(page)
        return page, text


def rereading(engine: object, options: OcrOptions) -> RereadingEngine:
    """The engine to use in place of `engine`, unless the options rule it out."""
    if type(engine) is not TesseractOcrEngine:
        raise BadArgsError("--textsr-reread needs OCRmyPDF's own Tesseract engine, and no other")
    if options.pdf_renderer == "sandwich":
        raise BadArgsError(
            "--textsr-reread cannot work with --pdf-renderer sandwich, "
            "in which Tesseract writes the text layer itself"
        )
    if options.tesseract.pagesegmode in _MODES_WITHOUT_OCR:
        raise BadArgsError("--textsr-reread needs a --tesseract-pagesegmode that reads text")
    return RereadingEngine()
