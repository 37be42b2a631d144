"""Turn real scans of 200 dpi or more into sheets, with Tesseract's confident words as labels."""

import re
from pathlib import Path

import lxml.html
import numpy as np
import pytesseract
from PIL import Image

from ocrmypdf_textsr.paper import to_grey, to_ink
from training.data.sheet import Sheet, Word

_TRUSTED_CONFIDENCE = 80


def _numbers(element: lxml.html.HtmlElement, key: str) -> list[float]:
    found = re.search(rf"\b{key} ([^;]+)", element.get("title", ""))
    return [float(number) for number in found[1].split()] if found else []


def read_scan(path: Path, language: str) -> Sheet:
    """Locate the words of a scan. Those Tesseract doubts keep their place but have no text."""
    pixels = np.asarray(Image.open(path).convert("L"))
    flat = Image.fromarray(to_grey(to_ink(pixels, 20)))
    hocr = pytesseract.image_to_pdf_or_hocr(flat, lang=language, extension="hocr")
    lines, x_heights = [], []
    for element in lxml.html.fromstring(hocr).xpath("//span[contains(@title, 'baseline')]"):
        line_left, _, _, line_bottom = _numbers(element, "bbox")
        slope, offset = _numbers(element, "baseline")
        [size], [descent], [rise] = (
            _numbers(element, key) for key in ("x_size", "x_descenders", "x_ascenders")
        )
        line = []
        for word in element.find_class("ocrx_word"):
            left, _, right, _ = _numbers(word, "bbox")
            bottom = line_bottom + offset + slope * ((left + right) / 2 - line_left) + descent
            trusted = _numbers(word, "x_wconf")[0] >= _TRUSTED_CONFIDENCE
            text = word.text_content().strip() if trusted else ""
            line.append(Word(text, left, bottom - size, right, bottom))
            x_heights.append(size - descent - rise)
        if any(word.text for word in line):
            lines.append(line)
    if not lines:
        raise SystemExit(f"Tesseract finds no '{language}' text in {path}")
    return Sheet(pixels, lines, float(np.median(x_heights)))
