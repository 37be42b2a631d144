"""Pages of a bound book, whose lines curve into the gutter."""

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ocrmypdf_textsr.curl import find_curl
from ocrmypdf_textsr.host import guides
from ocrmypdf_textsr.scoring import errors
from tests.pages import Page, scan
from tests.test_layout import scattered
from tests.test_slopes import ROWS, enlarged, prose

_TRUTH = "\n".join(ROWS)


def curled(points):
    """The lines start that much lower than they end."""
    flat = np.asarray(prose(0))
    drops = points * np.exp(-(np.arange(flat.shape[1]) * 72 / 600 - 20) / 55) * 600 / 72
    columns = map(np.roll, flat.T, drops.astype(int), strict=True)
    return Image.fromarray(np.column_stack(list(columns)))


def heights(result, word):
    """How far down the page the text layer has that word, in points."""
    text = pypdfium2.PdfDocument(result.pdf)[0].get_textpage()
    start, _ = text.search(word).get_next()
    _, bottom, _, top = text.get_charbox(start, loose=True)
    return 288 - top, 288 - bottom


@pytest.mark.sidecar_only
@pytest.mark.parametrize("points", [-18, 18])
def test_curved_lines_are_read(ocr, monkeypatch, points):
    page = Page(360, 288).draw(scan(100, page=curled(points)))
    assert errors(_TRUTH, ocr(page).text)["word"].percent < 4
    monkeypatch.setattr(guides, "find_curl", lambda _: None)
    assert errors(_TRUTH, ocr(page).text)["word"].percent > 10


@pytest.mark.parametrize("options", [{}, {"textsr_reread": True}])
def test_the_words_lie_on_their_ink_and_the_page_stays_curled(ocr, options):
    page = Page(360, 288).draw(scan(100, page=curled(18)))
    result = ocr(page, **options)
    assert errors(_TRUTH, result.text)["word"].percent < 4
    assert result.images() == ocr(page, plugin=False).images()
    for word, across in ("harbour", 18), ("seventeen", 110):
        top, bottom = heights(result, word)
        assert top < 46 + 18 * np.exp(-across / 55) < bottom


def test_straightened_lines_have_no_curl_left():
    image = enlarged(curled(15))
    ink = 255 - np.mean(image)
    find_curl(image).undo(image)
    assert find_curl(image) is None
    assert 255 - np.mean(image) == pytest.approx(ink, rel=0.03)


@given(st.floats(-6, 6), st.floats(-6, 6))
def test_a_spread_of_straight_pages_has_no_curl(left, right):
    pages = (
        enlarged(prose(0)).rotate(turn, Image.BICUBIC, fillcolor=255) for turn in (left, right)
    )
    assert find_curl(Image.fromarray(np.hstack(list(pages)))) is None


@given(st.integers(0, 40), st.integers(6, 80))
def test_columns_that_are_out_of_step_have_no_curl(step, gutter):
    column = np.asarray(enlarged(prose(0)))[:, 66:600]
    paper = np.full((len(column), gutter), 255, np.uint8)
    assert find_curl(Image.fromarray(np.hstack([column, paper, np.roll(column, step, 0)]))) is None


@pytest.mark.parametrize("size", [(1, 1), (900, 1), (1, 900), (313, 47), (900, 900)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_paper_has_no_curl(size, level):
    assert find_curl(Image.new("L", size, level)) is None


def test_scattered_marks_have_no_curl():
    assert not any(find_curl(Image.fromarray(scattered(seed))) for seed in range(100))
