"""Set random text in random type."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.data import corpus, fonts
from training.data.sheet import Sheet, Word

X_HEIGHT = 24
SHEET = (52, 20)
"""The usual width and height, in x-heights."""

_ARABIC_LETTER = re.compile("[\u0621-\u064a\u0670-\u06d3]")
# Ems of each x-height, and ems above and below the baseline, for scripts that have no x.
_NOMINAL_METRICS = {
    "arabic": (2.6, 0.72, 0.33),
    "devanagari": (1.9, 0.9, 0.25),
    "han": (1.75, 0.86, 0.12),
}


@lru_cache(maxsize=1024)
def _sized(face: fonts.Face, script: str, x_height: int) -> tuple[ImageFont.FreeTypeFont, int, int]:
    """The font at that x-height, with its ascent and descent."""
    font = ImageFont.truetype(face.path, 100, face.index)
    if script in _NOMINAL_METRICS:
        ems, above, below = _NOMINAL_METRICS[script]
    else:
        short, tall = ("x", "hp") if "x" in face.characters else ("κ", "λρ")
        _, top, _, bottom = font.getbbox(tall, anchor="ls")
        ems, above, below = -100 / font.getbbox(short, anchor="ls")[1], -top / 100, bottom / 100
    size = round(ems * x_height)
    return font.font_variant(size=size), round(above * size), round(below * size)


def _draw_word(
    draw: ImageDraw.ImageDraw,
    font: ImageFont.FreeTypeFont,
    text: str,
    origin: tuple[float, float],
    tracking: float,
    rng: np.random.Generator,
) -> float:
    """Draw at a baseline origin and return the right edge. Tracked letters also sit unevenly."""
    x, y = origin
    for piece in text if tracking else [text]:
        wobble = rng.normal(0, (1.2, 0.5)) if tracking else (0, 0)
        draw.text((x + wobble[0], y + wobble[1]), piece, fill=0, font=font, anchor="ls")
        x += font.getlength(piece) + tracking
    return x - tracking


def _restyled(words: Iterator[str], rng: np.random.Generator) -> Iterator[str]:
    style = rng.choice(["same", "upper", "title"], p=[0.8, 0.12, 0.08])
    for word in words:
        yield word.upper() if style == "upper" else word.capitalize() if style == "title" else word


def render_sheet(
    rng: np.random.Generator,
    language: str,
    size: tuple[int, int] = (SHEET[0] * X_HEIGHT, SHEET[1] * X_HEIGHT),
    family: str | None = None,
    tex_fonts: bool = False,
) -> Sheet:
    """Fill a sheet with prose, or with the scattered words and amounts of a table or form."""
    script, letters = corpus.LANGUAGES[language].script, corpus.LANGUAGES[language].letters
    family = family or fonts.choose_family(rng, script, letters, tex_fonts)
    body = fonts.choose_face(rng, family, plain=rng.random() < 0.82)
    tabular = script != "blackletter" and rng.random() < 0.3
    words = corpus.words(rng, language, rng.uniform(0.2, 0.8) if tabular else 0.03)
    leading = rng.uniform(1.05, 1.4) if rng.random() < 0.75 else rng.uniform(1.4, 2.2)
    tracks = script == "european" and rng.random() < 0.22
    tracking = rng.uniform(-3, 3.5) if tracks else 0

    image = Image.new("L", size, 255)
    draw = ImageDraw.Draw(image)
    lines: list[list[Word]] = []
    top = rng.uniform(5, 30)
    while True:
        x_height = X_HEIGHT if rng.random() < 0.9 else int(rng.choice([18, 20, 30, 38]))
        face = body if rng.random() < 0.88 else fonts.choose_face(rng, family, plain=False)
        font, ascent, descent = _sized(face, script, x_height)
        bottom = top + ascent + descent
        if bottom > size[1]:
            return Sheet(np.asarray(image), lines, X_HEIGHT)
        space = font.getlength(" ") * rng.uniform(0.7, 1.7) + max(0, tracking)
        x = rng.uniform(5, 20) if rng.random() < 0.85 else rng.uniform(20, 300)
        end = size[0] * (1 if rng.random() < 0.88 else rng.uniform(0.4, 1))
        line = []
        for text in _restyled(words, rng) if script == "european" else words:
            text = text if "ſ" in face.characters else text.replace("ſ", "s")
            if not face.characters.issuperset(text):
                continue
            if x + font.getlength(text) + tracking * len(text) > end:
                break
            try:
                right = _draw_word(draw, font, text, (x, top + ascent), tracking, rng)
            except OSError:  # a few signs of a few faces overflow FreeType's rasteriser
                break
            as_seen = text[::-1] if _ARABIC_LETTER.search(text) else text
            line.append(Word(as_seen, x, top, right, bottom))
            x = right + (0 if script == "han" and not text.isascii() else space)
            x += rng.uniform(20, 160) if tabular and rng.random() < 0.4 else 0
        if line:
            lines.append(line)
        top += (ascent + descent) * leading
