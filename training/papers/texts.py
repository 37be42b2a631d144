"""The papers' images of text, rebuilt from their descriptions in metric-compatible free fonts."""

import string
import textwrap
from collections.abc import Iterator
from itertools import islice, product

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocrmypdf_textsr.paper import Ink
from ocrmypdf_textsr.resampling import rescaled
from training.data import corpus, fonts

DPI = 150
TIMES, ARIAL, COURIER = "Liberation Serif", "Liberation Sans", "Liberation Mono"
_POINTS = (10, 12)
_MULTIPLE = 12  # of every scale

TEST_TEXTS = (
    "The night ferry left the northern quay at half past nine, carrying 214 passengers, "
    "a dozen lorries and the mail for the outer islands.",
    "Mix the flour with warm water and a pinch of salt. Knead for ten minutes, cover the bowl, "
    "and let the dough rise until it has doubled.",
    "Quarterly revenue grew by 6.3 percent, although the price of copper fell sharply in June "
    "and two major customers delayed their orders.",
    "Jackdaws nest in the ruined tower every spring; by July the young birds have joined the "
    "flock that feeds on the barley fields nearby.",
    "Visitors should keep their tickets until the end of the exhibition. Photography without "
    "flash is allowed in galleries 1, 5 and 8 only.",
)
PARAGRAPHS = {
    "fra": "Le phare se dresse à l'entrée de la baie depuis près de deux siècles. Chaque soir, "
    "le gardien montait les cent vingt marches pour allumer la lanterne, puis notait la force "
    "du vent et l'état de la mer dans un grand registre relié de toile.",
    "eng": " ".join(TEST_TEXTS[:2]),
}


def _font(family: str, style: str, pixels: float) -> ImageFont.FreeTypeFont:
    [face] = (face for face in fonts.faces(family) if face.style == style)
    # The basic layout puts each hinted glyph on whole pixels, as FreeType alone does.
    return ImageFont.truetype(face.path, round(pixels), layout_engine=ImageFont.Layout.BASIC)


def _draw(text: str, font: ImageFont.FreeTypeFont, offset: int = 0) -> Ink:
    margin = 4 + offset
    *_, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((margin,) * 2, text, font)
    width, height = (int(side + 4) // _MULTIPLE * _MULTIPLE + _MULTIPLE for side in (right, bottom))
    image = Image.new("L", (width, height))
    ImageDraw.Draw(image).text((margin, margin), text, 255, font)
    return np.asarray(np.asarray(image) / 255, np.float32)


def paragraph(text: str, family: str, points: int, style: str = "regular") -> Ink:
    return _draw(textwrap.fill(text, 48), _font(family, style, points * DPI / 72))


def reduced(ink: Ink, scale: int) -> Ink:
    """The low-resolution twin, stored in eight bits."""
    return np.asarray((rescaled(ink, 1 / scale).clip(0, 1) * 255).round() / 255, np.float32)


def test_set() -> list[tuple[str, str, Ink]]:
    """Five texts in three fonts at two sizes, each with its family and text."""
    cases = product(TEST_TEXTS, (ARIAL, TIMES, COURIER), _POINTS)
    return [(family, text, paragraph(text, family, points)) for text, family, points in cases]


def training_paragraphs(rng: np.random.Generator) -> Iterator[Ink]:
    """Times and Arial in three styles at two sizes. Courier is left out, as in the paper."""
    words = corpus.words(rng, "eng", 0.03)
    for family, style, points in product((TIMES, ARIAL), ("regular", "bold", "italic"), _POINTS):
        for _ in range(4):
            yield paragraph(" ".join(islice(words, 60)), family, points, style)


def character_images(rng: np.random.Generator) -> Iterator[Ink]:
    """62 characters, serif and sans, upright and italic, at ten sizes: 2,480 images."""
    for family, style, pixels in product((TIMES, ARIAL), ("regular", "italic"), range(16, 36, 2)):
        font = _font(family, style, pixels)
        for character in string.ascii_letters + string.digits:
            yield _draw(character, font, int(rng.integers(4)))
