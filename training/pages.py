"""Make low-resolution PDFs with known text, for choosing checkpoints and for reports."""

import io
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import img2pdf
import numpy as np
import pytesseract
from PIL import Image, ImageFilter

from training import layouts
from training.data import fonts
from training.data.library import Scans, image_files
from training.data.render import render_sheet
from training.data.scans import transcription

CASES = {
    "grey60": (60, 60),
    "grey75": (75, 75),
    "grey100": (100, 100),
    "grey150": (150, 150),
    "bw100": (100, 100),
    "fax": (204, 98),
}
CLOSE_SET_CASES = {"close60": (60, 60), "close75": (75, 75)}
LAYOUTS = {
    "figures": layouts.figures_page,
    "titles": layouts.titles_page,
    "receipts": layouts.receipt_page,
    "crooked": layouts.crooked_page,
}
LAYOUT_DPIS = (75, 150)
_BILEVEL = {"bw100", "fax"}

type _Source = tuple[str, Image.Image, float, str]
"""A sharp page's name, pixels, dpi and text."""


def scanned_pdf(
    page: Image.Image, dpi: float, to_dpi: tuple[int, int], bilevel: bool, seed: int = 0
) -> bytes:
    """A one-page PDF of a sharp page, as a scanner set to `to_dpi` would make it."""
    size = (round(page.width * to_dpi[0] / dpi), round(page.height * to_dpi[1] / dpi))
    optics = ImageFilter.GaussianBlur(0.3 * dpi / max(to_dpi))
    light = np.asarray(page.convert("L").filter(optics).resize(size, Image.Resampling.BOX), float)
    light += np.random.default_rng(seed).normal(0, 2, light.shape)
    stream = io.BytesIO()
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
        lines = (" ".join(word.text for word in line) for part in parts for line in part.lines)
        pixels = np.pad(np.vstack([part.pixels for part in parts]), 100, constant_values=255)
        dpi = rng.uniform(380, 480)  # makes the type about 8 to 10 points
        yield f"generated{n}.eng", Image.fromarray(pixels), dpi, "\n".join(lines)


def _close_set(count: int) -> Iterator[_Source]:
    for n, kind in product(range(count), ("prose", "table")):
        rng, is_table = np.random.default_rng([2, n]), kind == "table"
        page, text = layouts.close_set_page(rng, fonts.HELD_OUT[n % len(fonts.HELD_OUT)], is_table)
        yield f"{kind}{n}.eng", page, layouts.DPI, text


def _laid_out(kind: str, count: int) -> Iterator[_Source]:
    seed, make = 3 + list(LAYOUTS).index(kind), LAYOUTS[kind]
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


def _write(folder: Path, cases: dict[str, tuple[int, int]], sources: list[_Source]) -> None:
    for case, to_dpi in cases.items():
        for seed, (name, page, dpi, text) in enumerate(sources):
            (folder / case).mkdir(parents=True, exist_ok=True)
            pdf = scanned_pdf(page, dpi, to_dpi, case in _BILEVEL, seed)
            (folder / case / f"{name}.pdf").write_bytes(pdf)
            (folder / case / f"{name}.txt").write_text(text, encoding="utf-8")


def write_pages(folder: Path, generated: int, scans: Scans) -> None:
    """Write `folder/CASE/NAME.LANGUAGE.pdf`, each with its text beside it."""
    real = (page for scan in scans for page in _real(*scan))
    _write(folder, CASES, [*_generated(generated), *real])
    _write(folder, CLOSE_SET_CASES, list(_close_set(generated)))
    for kind in LAYOUTS:
        cases = {f"{kind}{dpi}": (dpi, dpi) for dpi in LAYOUT_DPIS}
        _write(folder, cases, list(_laid_out(kind, generated)))
