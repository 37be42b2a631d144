"""Make low-resolution PDFs with known text, for choosing checkpoints and for reports."""

import io
from collections.abc import Iterator
from pathlib import Path

import img2pdf
import numpy as np
import pytesseract
from PIL import Image, ImageFilter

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


def _generated(count: int) -> Iterator[tuple[str, Image.Image, float, str]]:
    for n in range(count):
        rng = np.random.default_rng([1, n])
        family = fonts.HELD_OUT[n % len(fonts.HELD_OUT)]
        parts = [render_sheet(rng, "eng", (2000, 500), family) for _ in range(4)]
        lines = (" ".join(word.text for word in line) for part in parts for line in part.lines)
        pixels = np.pad(np.vstack([part.pixels for part in parts]), 100, constant_values=255)
        dpi = rng.uniform(380, 480)  # makes the type about 8 to 10 points
        yield f"generated{n}.eng", Image.fromarray(pixels), dpi, "\n".join(lines)


def _real(language: str, folder: Path) -> Iterator[tuple[str, Image.Image, float, str]]:
    """Scans with their transcriptions, or failing that with Tesseract's reading at full size."""
    for path in image_files(folder):
        page = Image.open(path)
        if "dpi" not in page.info:
            raise SystemExit(f"{path} does not state its resolution")
        text = "\n".join(transcription(path)) or pytesseract.image_to_string(page, language)
        yield f"{path.stem}.{language}", page, float(page.info["dpi"][0]), text.replace("\f", "")


def write_pages(folder: Path, generated: int, scans: Scans) -> None:
    """Write `folder/CASE/NAME.LANGUAGE.pdf`, each with its text beside it."""
    sources = [*_generated(generated), *(page for scan in scans for page in _real(*scan))]
    for case, to_dpi in CASES.items():
        (folder / case).mkdir(parents=True, exist_ok=True)
        for seed, (name, page, dpi, text) in enumerate(sources):
            pdf = scanned_pdf(page, dpi, to_dpi, not case.startswith("grey"), seed)
            (folder / case / f"{name}.pdf").write_bytes(pdf)
            (folder / case / f"{name}.txt").write_text(text, encoding="utf-8")
