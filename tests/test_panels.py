"""Print on dark bars and panels."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrmypdf_textsr import restore
from ocrmypdf_textsr.panels import clear_panels
from tests.pages import Page, saved, scan, sharp
from tests.test_layout import scattered

pytestmark = pytest.mark.sidecar_only

BARS = [np.s_[top : top + 112, 100:1820] for top in (104, 454, 804)]  # lines 1, 4 and 7


def barred(tone):
    """`tone` maps the print in each bar to what is shown there."""
    page = np.array(sharp())
    for bar in BARS:
        page[bar] = tone(page[bar].astype(float))
    return Image.fromarray(page)


def reversed_on(ground):
    return barred(lambda text: 255 - text * (1 - ground / 255))


def cleared(page, dpi=100):
    grey = np.array(scan(dpi, page=page))
    clear_panels(grey, 255, 0.06 * dpi)
    return grey


def test_small_light_print_reads_better_inverted(ocr, monkeypatch):
    page = Page().draw(saved(scan(70, page=reversed_on(100)), 50))
    error = ocr(page).error
    monkeypatch.setattr(restore, "clear_panels", lambda *_: None)
    assert error < ocr(page).error / 1.5


@pytest.mark.parametrize("dpi", [75, 100, 130])
@pytest.mark.parametrize(
    "page",
    [*map(reversed_on, (0, 100, 170)), barred(lambda text: text / 2)],
    ids=["black", "dark", "grey", "dark print"],
)
def test_the_page_becomes_the_one_without_bars(dpi, page):
    plain = np.asarray(scan(dpi), int)
    assert (abs(cleared(page, dpi) - plain) > 50).mean() < 0.003


def speckles(text):
    dots = np.random.default_rng(0).random(np.floor_divide(text.shape, 14) + 1) < 0.03
    return 255 * np.kron(dots, np.ones((14, 14)))[: len(text), : len(text.T)]


@pytest.mark.parametrize(
    "tone",
    [
        lambda text: text,
        lambda text: 0 * text,
        speckles,
        lambda text: np.where(np.arange(len(text.T)) < 800, text / 2, 255 - text / 2),
    ],
    ids=["no bar", "bare", "speckled", "dark and light print"],
)
def test_anything_else_stays(tone):
    assert np.array_equal(cleared(page := barred(tone)), scan(100, page=page))


@pytest.mark.parametrize("face", ["Lato-Black.ttf", "Roboto-Black.ttf", "LiberationSans-Bold.ttf"])
def test_heavy_headings_are_no_bars(face):
    page = Image.new("L", (2400, 1900), 255)
    for n, points in enumerate(range(12, 28, 2)):
        type_, place = ImageFont.truetype(face, points * 600 / 72), (100, 60 + 220 * n)
        ImageDraw.Draw(page).text(place, "NUMBER OF MEMBERS", 0, type_, stroke_width=4)
    for dpi in (60, 75, 100):
        assert np.array_equal(cleared(page, dpi), scan(dpi, page=page))


def test_whatever_the_marks_a_bar_is_inverted_and_nothing_far_from_it():
    bar = np.asarray(scan(100, page=reversed_on(0)))[10:40]
    for marks in map(scattered, range(40)):
        page = np.full((len(marks) + 60, max(len(marks.T), len(bar.T))), 255, np.uint8)
        page[:30, : len(bar.T)], page[60:, : len(marks.T)] = bar, marks
        clear_panels(after := page.copy(), 255, 6)
        assert after[:30].mean() > page[:30].mean() + 20
        assert np.array_equal(after[30:], page[30:])
