"""Print in pale colours, beside black print."""

import numpy as np
import pytesseract
import pytest
from PIL import Image, ImageOps

from ocrmypdf_textsr import enlarge
from ocrmypdf_textsr.colours import deepened
from ocrmypdf_textsr.host import compose
from ocrmypdf_textsr.scoring import errors
from tests.pages import TEXT, Page, saved, scan
from tests.test_layout import scattered

_YELLOW = (255, 235, 0)


def half_in(colour):
    """The last four lines are coloured."""
    grey = scan(150)
    page, lower = grey.convert("RGB"), (0, 143, *grey.size)
    page.paste(ImageOps.colorize(grey, colour, "white").crop(lower), lower)
    return saved(page, 90)


def on_ground(is_coloured):
    """Black print on yellow marks, which go on below it."""
    grey = np.pad(scan(150), ((0, 200), (0, 0)), constant_values=255)
    ground = np.where(is_coloured(*np.indices(grey.shape))[..., None], _YELLOW, 255)
    return Image.fromarray((ground * (grey[..., None] / 255)).astype(np.uint8))


def test_yellow_lines_are_not_taken_for_show_through(ocr, monkeypatch):
    page = Page().draw(half_in(_YELLOW))
    result = ocr(page)
    assert result.error < 4
    result.assert_on_ink()
    monkeypatch.setattr(compose, "deepened", lambda grey, _: grey)
    assert ocr(page).error > 25


def test_enlarge_keeps_yellow_lines():
    text = pytesseract.image_to_string(enlarge(half_in(_YELLOW)))
    assert errors(TEXT, text)["word"].percent < 4


def test_covered_yellow_lines_stay_covered(ocr):
    text = ocr(Page().draw(half_in(_YELLOW)).add("1 g 0 0 231 47 re f")).text
    assert "winter" in text
    assert "ledger" not in text


@pytest.mark.parametrize(
    "page",
    [
        half_in((220, 220, 220)),
        half_in((200, 0, 0)),
        on_ground(lambda y, x: (y % 29 < 22) & (x % 200 < 120)),
        on_ground(lambda y, x: np.hypot(x % 30 - 15, y % 30 - 15) % 5.5 < 1.5),
    ],
    ids=["show-through", "red", "highlighter", "rosettes"],
)
def test_other_pages_stay_as_they_are(page):
    grey = np.asarray(page.convert("L"))
    assert np.array_equal(deepened(grey, page), grey)


def test_no_pixel_gets_lighter_and_paper_stays_white():
    changed = 0
    for marks in map(scattered, range(60)):
        page = ImageOps.colorize(Image.fromarray(marks), _YELLOW, "white")
        after = deepened(grey := np.asarray(page.convert("L")), page)
        assert (after <= grey).all()
        assert (after[grey == 255] == 255).all()
        changed += (after < grey).any()
    assert changed
