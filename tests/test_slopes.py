"""Pages skewed clockwise, read without `--deskew`."""

from functools import cache

import numpy as np
import pytest
from PIL import Image

from ocrmypdf_textsr import layout
from ocrmypdf_textsr.layout import slopes
from ocrmypdf_textsr.scoring import errors
from tests.pages import LINES, Page, scan
from tests.test_layout import scattered, written

pytestmark = pytest.mark.sidecar_only

ROWS = [f"{LINES[n % 8]} {LINES[(n + 3) % 8][:24]}" for n in range(12)]


@cache
def prose(degrees):
    page = written([(20, 40 + 13 * n, row) for n, row in enumerate(ROWS)])
    return page.rotate(degrees, Image.BICUBIC, fillcolor=255)


def enlarged(page):
    """At Tesseract's size of text."""
    return page.resize((page.width * 2 // 5, page.height * 2 // 5), Image.BOX)


def cut(page):
    """Before and after."""
    before = enlarged(page)
    slopes.cut_falling_lines(after := before.copy())
    return np.asarray(before), np.asarray(after)


@pytest.mark.parametrize(("turn", "size"), [(0, (360, 288)), (-90, (288, 360))])
def test_falling_lines_are_not_dropped(ocr, monkeypatch, turn, size):
    page = Page(*size).draw(scan(100, page=prose(-4).rotate(turn, expand=True)))
    truth = "\n".join(ROWS)
    assert errors(truth, ocr(page).text)["word"].percent < 5
    monkeypatch.setattr(layout, "cut_falling_lines", lambda _: 0)
    assert errors(truth, ocr(page).text)["word"].percent > 30


def test_only_the_falling_page_of_a_spread_is_cut():
    rising, falling = prose(3), prose(-3)
    before, after = cut(Image.fromarray(np.hstack([rising, falling])))
    changed = (before != after).nonzero()[1]
    assert changed.min() > before.shape[1] / 2


@pytest.mark.parametrize("degrees", [3, 0, -0.8])
def test_lines_that_rise_or_hardly_fall_stay_whole(degrees):
    assert np.array_equal(*cut(prose(degrees)))


@pytest.mark.parametrize("degrees", [-2, -5, -9])
def test_seams_take_little_ink_and_add_none(degrees):
    before, after = cut(prose(degrees))
    assert (after >= before).all()
    assert 0 < (after > before).sum() < 0.02 * (before < 255).sum()


def test_a_poster_is_cut_in_bands_at_the_same_places(monkeypatch):
    before, whole = cut(prose(-3))
    monkeypatch.setattr(slopes, "_AT_ONCE", before.size // 3)
    _, banded = cut(prose(-3))
    assert (banded != whole).sum() < (before != whole).sum() / 2


def test_any_crooked_marks_can_be_cut():
    pairs = 0
    for grey in map(scattered, range(100)):
        before = Image.fromarray(grey).rotate(-7, fillcolor=255)
        pairs += slopes.cut_falling_lines(after := before.copy())
        assert (np.asarray(after) >= np.asarray(before)).all()
    assert pairs
