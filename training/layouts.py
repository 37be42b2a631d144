"""Test pages whose layout is hard for Tesseract: lines that touch, and columns of short numbers."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.data import corpus, fonts

DPI = 400
_SIZE, _MARGIN = (2400, 2000), 150
_TABLE_COLUMNS = (_MARGIN, 1250, 1800)


def _filled(words: Iterator[str], font: ImageFont.FreeTypeFont, width: float) -> str:
    text = next(words)
    while font.getlength(longer := f"{text} {next(words)}") < width:
        text = longer
    return text


def _type(rng: np.random.Generator, family: str) -> tuple[ImageFont.FreeTypeFont, Iterator[str]]:
    """A font of 8 to 10 points, and English words to set in it."""
    face, em = fonts.choose_face(rng, family, plain=True), rng.uniform(8, 10) * DPI / 72
    words = filter(face.characters.issuperset, corpus.words(rng, "eng", 0.03))
    return ImageFont.truetype(face.path, em, face.index), words


def _half_skewed(rng: np.random.Generator, page: Image.Image) -> Image.Image:
    degrees = rng.uniform(-1.2, 1.2) if rng.random() < 0.5 else 0
    return page.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)


def close_set_page(rng: np.random.Generator, family: str, table: bool) -> tuple[Image.Image, str]:
    """A page and its text: prose or a table, at a pitch of 0.92 to 1.1 em."""
    font, words = _type(rng, family)
    page, rows = Image.new("L", _SIZE, 255), []
    for top in np.arange(_MARGIN, _SIZE[1] - _MARGIN, rng.uniform(0.92, 1.1) * font.size).tolist():
        cells = [_filled(words, font, 1000 if table else _SIZE[0] - 2 * _MARGIN)]
        cells += [corpus.random_code(rng) for _ in _TABLE_COLUMNS[1:] if table]
        for left, cell in zip(_TABLE_COLUMNS, cells, strict=False):
            ImageDraw.Draw(page).text((left, top), cell, 0, font)
        rows.append(" ".join(cells))
    return _half_skewed(rng, page), "\n".join(rows)


def figures_page(rng: np.random.Generator, family: str) -> tuple[Image.Image, str]:
    """A page and its text: labels and two to six columns of numbers, ruled on half of the pages."""
    font, words = _type(rng, family)
    page, rows = Image.new("L", _SIZE, 255), []
    draw, is_ruled = ImageDraw.Draw(page), rng.random() < 0.5
    pitch, end = rng.uniform(1.3, 2.2) * font.size, _SIZE[0] - _MARGIN
    limits = 10 ** rng.integers(1, 5, rng.integers(2, 7))
    for y in np.arange(_MARGIN, _SIZE[1] - _MARGIN, pitch).tolist():
        label, numbers = _filled(words, font, rng.uniform(300, 750)), rng.integers(limits)
        draw.text((_MARGIN, y), label, 0, font, "lm")
        for right, number in zip(np.linspace(1150, end, len(limits)), numbers, strict=True):
            draw.text((right, y), str(number), 0, font, "rm")
        if is_ruled:
            draw.line((_MARGIN, y + pitch / 2, end, y + pitch / 2), 0, 3)
        rows.append(" ".join([label, *map(str, numbers)]))
    return _half_skewed(rng, page), "\n".join(rows)
