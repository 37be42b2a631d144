"""Test pages whose lines touch: prose and tables, as in dictionaries and timetables."""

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


def close_set_page(rng: np.random.Generator, family: str, table: bool) -> tuple[Image.Image, str]:
    """A page and its text: 8 to 10 points, at a pitch of 0.92 to 1.1 em. Half are skewed."""
    face, em = fonts.choose_face(rng, family, plain=True), rng.uniform(8, 10) * DPI / 72
    font = ImageFont.truetype(face.path, em, face.index)
    words = filter(face.characters.issuperset, corpus.words(rng, "eng", 0.03))
    page, rows = Image.new("L", _SIZE, 255), []
    for top in np.arange(_MARGIN, _SIZE[1] - _MARGIN, rng.uniform(0.92, 1.1) * em).tolist():
        cells = [_filled(words, font, 1000 if table else _SIZE[0] - 2 * _MARGIN)]
        cells += [corpus.random_code(rng) for _ in _TABLE_COLUMNS[1:] if table]
        for left, cell in zip(_TABLE_COLUMNS, cells, strict=False):
            ImageDraw.Draw(page).text((left, top), cell, 0, font)
        rows.append(" ".join(cells))
    degrees = rng.uniform(-1.2, 1.2) if rng.random() < 0.5 else 0
    return page.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255), "\n".join(rows)
