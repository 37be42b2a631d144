"""Turn real scans of 200 dpi or more into sheets, labelled by Tesseract or a transcription."""

import json
import re
from pathlib import Path

import lxml.html
import numpy as np
import pytesseract
from PIL import Image
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ocrmypdf_textsr.paper import to_grey, to_ink
from training.data.sheet import Sheet, Word

_TRUSTED_CONFIDENCE = 80


def _numbers(element: lxml.html.HtmlElement, key: str) -> list[float]:
    found = re.search(rf"\b{key} ([^;]+)", element.get("title", ""))
    return [float(number) for number in found[1].split()] if found else []


def transcription(scan: Path) -> list[str]:
    """The lines in the `.lines.json` beside a scan, if there is one."""
    path = scan.resolve().with_suffix(".lines.json")
    return [line["text"] for line in json.loads(path.read_bytes())] if path.exists() else []


def corrected(read: list[str], known: list[str]) -> dict[int, str]:
    """The true text of those words of a line that have one counterpart in the `known` lines."""
    alike = Levenshtein.normalized_similarity
    match = process.extractOne(" ".join(read), known, scorer=alike, score_cutoff=0.7)
    truth = match[0].split() if match else []
    return {
        span.src_start + n: word
        for span in Levenshtein.opcodes(read, truth)
        if span.tag in {"equal", "replace"}
        for n, word in enumerate(truth[span.dest_start : span.dest_end])
        if alike(read[span.src_start + n], word) >= 0.6
        and abs(len(read[span.src_start + n]) - len(word)) < 2
    }


def read_scan(path: Path, language: str) -> Sheet:
    """Locate the words of a scan. Those whose text stays in doubt keep their place, with none."""
    pixels = np.asarray(Image.open(path).convert("L"))
    flat = Image.fromarray(to_grey(to_ink(pixels, 20)))
    hocr = pytesseract.image_to_pdf_or_hocr(flat, lang=language, extension="hocr")
    lines, x_heights, known = [], [], transcription(path)
    for element in lxml.html.fromstring(hocr).xpath("//span[contains(@title, 'baseline')]"):
        line_left, _, _, line_bottom = _numbers(element, "bbox")
        slope, offset = _numbers(element, "baseline")
        [size], [descent], [rise] = (
            _numbers(element, key) for key in ("x_size", "x_descenders", "x_ascenders")
        )
        line, words = [], element.find_class("ocrx_word")
        read = [word.text_content().strip() for word in words]
        truth = corrected(read, known)
        for n, word in enumerate(words):
            left, _, right, _ = _numbers(word, "bbox")
            bottom = line_bottom + offset + slope * ((left + right) / 2 - line_left) + descent
            trusted = _numbers(word, "x_wconf")[0] >= _TRUSTED_CONFIDENCE
            text = read[n] if trusted else truth.get(n, "")
            line.append(Word(text, left, bottom - size, right, bottom))
            x_heights.append(size - descent - rise)
        if any(word.text for word in line):
            lines.append(line)
    if not lines:
        raise SystemExit(f"Tesseract finds no '{language}' text in {path}")
    return Sheet(pixels, lines, float(np.median(x_heights)))
