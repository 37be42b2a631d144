"""Crooked pages whose skew OCRmyPDF cannot find, as their text is too small."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ocrmypdf import Baseline, BoundingBox, OcrClass, OcrElement, __version__
from PIL import Image, ImageDraw

from ocrmypdf_textsr.host import engine
from ocrmypdf_textsr.host.geometry import shift, turn
from ocrmypdf_textsr.host.levelling import Levelling
from ocrmypdf_textsr.skew import skew
from tests.pages import HEIGHT, WIDTH, Page, scan, sharp

DEGREES = -7


def crooked(degrees=DEGREES):
    return Page().draw(scan(66, page=sharp().rotate(degrees, Image.BICUBIC, fillcolor=255)))


def on_crooked_page(x, y, degrees=DEGREES):
    turned = shift(WIDTH / 2, HEIGHT / 2) @ turn(degrees) @ shift(-WIDTH / 2, -HEIGHT / 2)
    x, y, _ = turned @ (x * WIDTH, y * HEIGHT, 1)
    return x, HEIGHT - y


@given(st.floats(-9, 9))
def test_skew_is_measured(degrees):
    image = sharp().reduce(3).rotate(degrees, Image.BILINEAR, fillcolor=255)
    assert skew(image) == pytest.approx(-degrees, abs=0.5)  # 5 pixels over this short a line


@pytest.mark.parametrize("size", [(1, 1), (3, 400), (400, 3), (500, 500)])
def test_blank_paper_is_level(size):
    assert skew(Image.new("L", size, 255)) == 0


@given(st.floats(-10, 10), st.integers(0, 190), st.integers(0, 90))
def test_a_mark_is_put_back_where_it_was_even_in_a_corner(degrees, left, top):
    image = Image.new("L", (200, 100), 255)
    ImageDraw.Draw(image).rectangle((left, top, left + 9, top + 9), 0)
    levelling = Levelling(image.size, degrees)
    found = BoundingBox(*levelling.level(image).point(lambda level: level < 128).getbbox())
    back = levelling.moved_back(found)
    edges = (back.left, back.top, back.right, back.bottom)
    assert edges == pytest.approx((left, top, left + 10, top + 10), abs=1.5)


def test_a_line_gets_the_slope_of_the_crooked_page():
    line = OcrElement(OcrClass.LINE, BoundingBox(50, 90, 350, 110), baseline=Baseline(0, -4))
    page = OcrElement(OcrClass.PAGE, BoundingBox(0, 0, 420, 240), children=[line])
    Levelling((400, 200), 5).put_back(page)
    assert line.baseline.slope == pytest.approx(np.tan(np.radians(5)))
    assert page.bbox == BoundingBox(0, 0, 400, 200)


def test_deskew_reads_a_page_that_it_leaves_crooked(ocr, monkeypatch):
    result = ocr(crooked(), deskew=True)
    assert result.images() == ocr(crooked(), plugin=False, deskew=True).images()
    result.assert_on_ink(on_crooked_page)
    monkeypatch.setattr(engine, "skew", lambda _: 0)
    assert result.error < ocr(crooked(), deskew=True).error / 2


@pytest.mark.skipif(__version__.startswith("17.7."), reason="it sets rising lines too large")
def test_rising_lines_are_put_back_on_their_ink(ocr):
    result = ocr(crooked(-DEGREES), deskew=True)
    result.assert_on_ink(lambda x, y: on_crooked_page(x, y, -DEGREES))


def test_a_second_reading_is_level_too(ocr):
    result = ocr(crooked(), textsr_reread=True)
    assert result.error < 5
    result.assert_on_ink(on_crooked_page)


def test_a_level_page_that_cannot_be_saved_is_read_as_it_lies(ocr, monkeypatch):
    save = Image.Image.save

    def fail_if_level(image, path, *arguments, **options):
        if str(path).endswith(".level.png"):
            raise OSError("No space left on device")
        save(image, path, *arguments, **options)

    monkeypatch.setattr(Image.Image, "save", fail_if_level)
    result = ocr(crooked(4), deskew=True, warns=True)
    assert "is read as it lies" in result.messages
    assert "harbour" in result.text
