"""Text whose lines or letters touch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import ocrmypdf_textsr
from ocrmypdf_textsr import layout, parting, restore
from ocrmypdf_textsr.scoring import errors
from tests.pages import LINES, Page, font, scan, sharp

pytestmark = pytest.mark.sidecar_only

ROWS = [
    [line[:24].rpartition(" ")[0], f"E (0{n % 9 + 1}/1{n % 7}/2016)", f"${137 * n % 900}.{n + 10}"]
    for n, line in enumerate(LINES * 3)
]
PROSE = [[line] for line in LINES * 3]


def close_set(rows, points, leading):
    page = Image.new("L", (3000, 2400), 255)
    for n, row in enumerate(rows):
        for left, cell in zip((150, 1500, 2400), row, strict=False):
            ImageDraw.Draw(page).text((left, 150 + n * leading * 600 / 72), cell, 0, font(points))
    return page


@pytest.mark.parametrize("dpi", [50, 60])
def test_a_close_set_paragraph_is_not_taken_for_one_tall_line(dpi):
    rows = [
        [cell.upper() if n % 3 == 1 else cell] if n % 7 else [] for n, [cell] in enumerate(PROSE)
    ]
    assert ocrmypdf_textsr.plan(scan(dpi, page=close_set(rows, 8, 7.4))).text_height < 5


@pytest.mark.parametrize("dpi", [50, 60])
@pytest.mark.parametrize("left", range(0, 40, 5))
def test_the_columns_of_a_close_set_table_are_not_taken_for_lines(left, dpi):
    table = scan(dpi, page=close_set(ROWS, 10, 9.5))
    page = Image.new("L", (360, 240), 255)
    page.paste(table, (left, 0))
    assert ocrmypdf_textsr.plan(page).text_height < 6


@pytest.mark.parametrize(
    ("step", "points", "leading", "dpi"),
    [("part_lines", 10, 8.8, 75), ("part_letters", 8, 8, 60)],
)
def test_parting_saves_words(ocr, monkeypatch, step, points, leading, dpi):
    monkeypatch.setattr(layout, "add_ballast", lambda *_: 0)  # as on a page without margins
    page = Page(360, 288).draw(scan(dpi, page=close_set(PROSE, points, leading)))
    parted = errors("\n".join(LINES * 3), ocr(page).text)["word"].percent
    monkeypatch.setattr(parting, step, lambda *_: 0)
    joined = errors("\n".join(LINES * 3), ocr(page).text)["word"].percent
    assert parted < joined / 2, (parted, joined)


def test_text_that_does_not_touch_is_unchanged_however_small():
    image = sharp().reduce(3)
    before = image.tobytes()
    parting.part(image, 3, 4)
    assert image.tobytes() == before


@given(st.integers(0, 1100))
def test_seams_only_lighten_and_fall_alike_anywhere_on_a_page(top):
    text = close_set(PROSE[:6], 10, 8.5).crop((0, 0, 1800, 750)).reduce(3)
    page = Image.new("L", (text.width, 1400), 255)
    page.paste(text, (0, top))
    before = np.array(text)
    parting.part_lines(text, 13)
    parting.part_lines(page, 13)
    assert (np.asarray(text) >= before).all() and (np.asarray(text) > before).any()
    assert page.crop((0, top, text.width, top + text.height)).tobytes() == text.tobytes()


def test_an_image_for_people_is_not_parted(monkeypatch):
    image = scan(60, page=close_set(PROSE, 8, 7.5))
    shown = ocrmypdf_textsr.enlarge(image, keep_look=True).tobytes()
    monkeypatch.setattr(restore, "part", lambda *_: None)
    assert ocrmypdf_textsr.enlarge(image, keep_look=True).tobytes() == shown
