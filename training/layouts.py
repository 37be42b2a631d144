"""Test pages whose layout is hard for Tesseract: lines that touch, columns of numbers, titles."""

from collections.abc import Iterator

import cv2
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


def _prose(rng: np.random.Generator, family: str) -> tuple[Image.Image, str]:
    font, words = _type(rng, family)
    page, rows = Image.new("L", _SIZE, 255), []
    for top in np.arange(
        _MARGIN, _SIZE[1] - 2 * _MARGIN, rng.uniform(1.15, 1.6) * font.size
    ).tolist():
        rows.append(_filled(words, font, _SIZE[0] - 2 * _MARGIN))
        ImageDraw.Draw(page).text((_MARGIN, top), rows[-1], 0, font)
    return page, "\n".join(rows)


def crooked_page(rng: np.random.Generator, family: str) -> tuple[Image.Image, str]:
    """A page and its text: prose, skewed clockwise by 1 to 4 degrees."""
    page, text = _prose(rng, family)
    return page.rotate(-rng.uniform(1, 4), Image.Resampling.BICUBIC, fillcolor=255), text


def curled_page(rng: np.random.Generator, family: str) -> tuple[Image.Image, str]:
    """A page and its text: prose that curves up or down by 2 to 8 mm, towards either side."""
    page, text = _prose(rng, family)
    y, x = np.indices(_SIZE[::-1], np.float32)
    from_gutter = (x[:, ::-1] if rng.random() < 0.5 else x) - _MARGIN
    depth = rng.choice([-1, 1]) * rng.uniform(2, 8) * DPI / 25.4
    bend = (1 - from_gutter / rng.uniform(700, 1600)).clip(0) ** 2
    rows = (y + depth * bend * (1 - rng.uniform(0, 2) * y / _SIZE[1])).astype(np.float32)
    return Image.fromarray(
        cv2.remap(np.asarray(page), x, rows, cv2.INTER_LINEAR, borderValue=255)
    ), text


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


def titles_page(rng: np.random.Generator, family: str) -> tuple[Image.Image, str]:
    """A page and its text: titles of 2 to 7 times the text's size, a third of them on banners."""
    font, words = _type(rng, family)
    page, rows, top = Image.new("L", _SIZE, 255), [], float(_MARGIN)
    draw, width = ImageDraw.Draw(page), _SIZE[0] - 2 * _MARGIN
    while top < _SIZE[1] - 14 * font.size:
        large, ink = font.font_variant(size=rng.uniform(2, 7) * font.size), 0
        title = _filled(map(str.upper, filter(str.isalpha, words)), large, width)
        if rng.random() < 1 / 3:
            draw.rectangle((_MARGIN / 2, top, _SIZE[0] - _MARGIN / 2, top + 1.4 * large.size), 60)
            ink = 255
        draw.text((_MARGIN, top + 0.7 * large.size), title, ink, large, "lm")
        top += 1.4 * large.size + font.size
        rows += [title, _filled(words, font, width), _filled(words, font, width)]
        draw.text((_MARGIN, top), "\n".join(rows[-2:]), 0, font, spacing=0.4 * font.size)
        top += 4 * font.size
    return page, "\n".join(rows)


def receipt_page(rng: np.random.Generator, family: str) -> tuple[Image.Image, str]:
    """A page and its text: items in capitals and their amounts, above a barcode."""
    font, words = _type(rng, family)
    page, rows, end = Image.new("L", _SIZE, 255), [], _SIZE[1] - 3 * _MARGIN
    draw, most = ImageDraw.Draw(page), 10 ** rng.integers(2, 5)
    for y in np.arange(_MARGIN, end, rng.uniform(1.25, 1.6) * font.size).tolist():
        item = _filled(map(str.upper, words), font, rng.uniform(300, 700))
        draw.text((600, y), item, 0, font, "ls")
        draw.text((1800, y), amount := f"{rng.uniform(0, most):.2f}", 0, font, "rs")
        rows.append(f"{item} {amount}")
    for left, right in (700 + 7 * rng.integers(1, 5, 56).cumsum()).reshape(-1, 2).tolist():
        draw.rectangle((left, end + 100, right, end + 280), 0)
    return _half_skewed(rng, page), "\n".join(rows)
