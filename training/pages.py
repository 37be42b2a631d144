"""Make low-resolution PDFs with known text, for choosing checkpoints and for reports."""

import io
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import img2pdf
import numpy as np
import pytesseract
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ocrmypdf_textsr.paper import to_grey
from training import layouts
from training.data import fonts, mishaps
from training.data.blemishes import BLEMISHES
from training.data.damage import jpeg
from training.data.library import Scans, image_files
from training.data.render import render_sheet
from training.data.scans import transcription
from training.data.scene import Scene

CASES = {
    "grey60": (60, 60),
    "grey75": (75, 75),
    "grey100": (100, 100),
    "grey150": (150, 150),
    "bw100": (100, 100),
    "fax": (204, 98),
}
CLOSE_SET_CASES = {"close60": (60, 60), "close75": (75, 75)}
LAYOUTS = {  # each with its seed
    "figures": (3, layouts.figures_page),
    "titles": (4, layouts.titles_page),
    "receipts": (5, layouts.receipt_page),
    "crooked": (6, layouts.crooked_page),
    "curled": (8, layouts.curled_page),
}
LAYOUT_DPIS = (75, 150)
HARMED_CASE, _HARMED_DPI, _X_HEIGHT_POINTS = "harmed100", 100, 4.5
_BILEVEL = {"bw100", "fax"}

type _Source = tuple[str, Image.Image, float, str]
"""A sharp page's name, pixels, dpi and text."""


def _sensed(
    page: Image.Image, dpi: float, to_dpi: tuple[int, int], seed: int
) -> NDArray[np.float64]:
    size = (round(page.width * to_dpi[0] / dpi), round(page.height * to_dpi[1] / dpi))
    optics = ImageFilter.GaussianBlur(0.3 * dpi / max(to_dpi))
    light = np.asarray(page.convert("L").filter(optics).resize(size, Image.Resampling.BOX), float)
    return np.random.default_rng(seed).normal(light, 2)


def scanned_pdf(
    page: Image.Image, dpi: float, to_dpi: tuple[int, int], bilevel: bool, seed: int = 0
) -> bytes:
    """A one-page PDF of a sharp page, as a scanner set to `to_dpi` would make it."""
    light, stream = _sensed(page, dpi, to_dpi, seed), io.BytesIO()
    if bilevel:
        ink, paper = np.quantile(light, [0.002, 0.5])
        bits = Image.fromarray(light > ink + 0.62 * (paper - ink))
        bits.save(stream, "TIFF", compression="group4", dpi=to_dpi)
    else:
        grey = Image.fromarray(light.round().clip(0, 255).astype(np.uint8))
        grey.save(stream, "JPEG", quality=70, dpi=to_dpi)
    return bytes(img2pdf.convert(stream.getvalue()))


def _generated(count: int) -> Iterator[_Source]:
    for n in range(count):
        rng = np.random.default_rng([1, n])
        family = fonts.HELD_OUT[n % len(fonts.HELD_OUT)]
        parts = [render_sheet(rng, "eng", (2000, 500), family) for _ in range(4)]
        pixels = np.pad(np.vstack([part.pixels for part in parts]), 100, constant_values=255)
        dpi = rng.uniform(380, 480)  # makes the type about 8 to 10 points
        yield (
            f"generated{n}.eng",
            Image.fromarray(pixels),
            dpi,
            "\n".join(part.text for part in parts),
        )


def _close_set(count: int) -> Iterator[_Source]:
    for n, kind in product(range(count), ("prose", "table")):
        rng, is_table = np.random.default_rng([2, n]), kind == "table"
        page, text = layouts.close_set_page(rng, fonts.HELD_OUT[n % len(fonts.HELD_OUT)], is_table)
        yield f"{kind}{n}.eng", page, layouts.DPI, text


def _laid_out(kind: str, count: int) -> Iterator[_Source]:
    seed, make = LAYOUTS[kind]
    for n in range(2 * count):
        family = fonts.HELD_OUT[n % len(fonts.HELD_OUT)]
        page, text = make(np.random.default_rng([seed, n]), family)
        yield f"{kind}{n}.eng", page, layouts.DPI, text


def _real(language: str, folder: Path) -> Iterator[_Source]:
    """Scans with their transcriptions, or failing that with Tesseract's reading at full size."""
    for path in image_files(folder):
        page = Image.open(path)
        if "dpi" not in page.info:
            raise SystemExit(f"{path} does not state its resolution")
        text = "\n".join(transcription(path)) or pytesseract.image_to_string(page, language)
        yield f"{path.stem}.{language}", page, float(page.info["dpi"][0]), text.replace("\f", "")


def _harmed(seed: int, harm: int) -> tuple[bytes, str]:
    """A PDF and its text. Blemishes are numbered first, and then mishaps."""
    rng = np.random.default_rng([7, seed, harm])
    sheet = render_sheet(rng, "eng", (2000, 900), fonts.HELD_OUT[seed % len(fonts.HELD_OUT)])
    ink = 1 - sheet.pixels.astype(np.float32) / 255
    if harm < len(BLEMISHES):
        ink = BLEMISHES[harm](rng, Scene(ink, ink, sheet.lines, sheet.x_height))
    page = Image.fromarray(np.pad(to_grey(ink), 100, constant_values=255))
    dpi, to_dpi = sheet.x_height * 72 / _X_HEIGHT_POINTS, (_HARMED_DPI, _HARMED_DPI)
    grey = jpeg(rng, _sensed(page, dpi, to_dpi, seed).round().clip(0, 255).astype(np.uint8), 80)
    if harm >= len(BLEMISHES):
        grey = mishaps.OF_GREY[harm - len(BLEMISHES)](rng, grey, sheet.x_height * _HARMED_DPI / dpi)
    Image.fromarray(grey).save(stream := io.BytesIO(), "PNG", dpi=to_dpi)
    return img2pdf.convert(stream.getvalue()), sheet.text


def _save(path: Path, pdf: bytes, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pdf)
    path.with_suffix(".txt").write_text(text, encoding="utf-8")


def _write(folder: Path, cases: dict[str, tuple[int, int]], sources: list[_Source]) -> None:
    for case, to_dpi in cases.items():
        for seed, (name, page, dpi, text) in enumerate(sources):
            pdf = scanned_pdf(page, dpi, to_dpi, case in _BILEVEL, seed)
            _save(folder / case / f"{name}.pdf", pdf, text)


def write_pages(folder: Path, generated: int, scans: Scans) -> None:
    """Write `folder/CASE/NAME.LANGUAGE.pdf`, each with its text beside it."""
    real = (page for scan in scans for page in _real(*scan))
    _write(folder, CASES, [*_generated(generated), *real])
    _write(folder, CLOSE_SET_CASES, list(_close_set(generated)))
    for kind in LAYOUTS:
        cases = {f"{kind}{dpi}": (dpi, dpi) for dpi in LAYOUT_DPIS}
        _write(folder, cases, list(_laid_out(kind, generated)))
    for n, harm in product(range(generated), range(len(BLEMISHES) + len(mishaps.OF_GREY))):
        _save(folder / HARMED_CASE / f"harm{harm}-{n}.eng.pdf", *_harmed(n, harm))
