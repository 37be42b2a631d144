"""Pages photographed by an unsteady hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ocrmypdf_textsr import restore, shake
from tests.pages import Page, saved, scan, sharp
from tests.test_layout import scattered

_HEIGHT = 6  # of the sample's small letters at 100 dpi


def exposed(places):
    """The sample at 100 dpi, seen from each place in turn. Places are in its pixels."""
    moves = (np.round([6 * place.imag, 6 * place.real]).astype(int) for place in places)
    light = np.mean([np.roll(sharp(), move, (0, 1)) for move in moves], axis=0)
    return saved(scan(100, page=Image.fromarray((20 + 0.85 * light).astype(np.uint8))), 85)


@pytest.mark.parametrize(
    "places",
    [
        np.linspace(-2.1, 2.1, 24),
        np.linspace(-2.4 - 1.2j, 2.4 + 1.2j, 24),
        [-1.2 + 0.5j, 1.2 - 0.5j],
    ],
    ids=["sideways", "slanting", "double"],
)
def test_a_shaken_page_is_read(ocr, monkeypatch, places):
    page = Page().draw(exposed(places))
    result = ocr(page)
    assert result.error < 8
    result.assert_on_ink()
    monkeypatch.setattr(restore, "steadied", lambda grey, _: grey)
    assert ocr(page).error > 25


@given(st.floats(-0.3, 0.3), st.floats(-8, 8), st.integers(70, 150))
def test_a_steady_page_stays_as_it_is_however_it_slants(slant, degrees, dpi):
    page = sharp().transform(sharp().size, Image.AFFINE, (1, slant, 0, 0, 1, 0), fillcolor=255)
    grey = np.asarray(scan(dpi, page=page.rotate(degrees, fillcolor=255)))
    assert shake.steadied(grey, _HEIGHT * dpi / 100) is grey


@given(st.integers(30, 100), st.floats(0.17, 0.35), st.integers(100, 150))
def test_a_black_border_beside_grey_print_is_no_streak(width, contrast, dpi):
    page = np.array(sharp().point(lambda level: 245 - (255 - level) * contrast))
    page[:width] = page[:, : width + 20] = 10
    grey = np.asarray(saved(scan(dpi, page=Image.fromarray(page)), 85))
    assert shake.steadied(grey, _HEIGHT * dpi / 100) is grey


def test_a_page_with_a_streak_in_one_half_stays_as_it_is():
    grey = np.vstack([exposed(np.linspace(-2.4, 2.4, 24)), exposed([0]), exposed([0])])
    assert shake.steadied(grey, _HEIGHT) is grey


@pytest.mark.parametrize("shape", [(1, 1), (47, 500), (48, 48), (300, 49), (200, 200)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_paper_stays_as_it_is(shape, level):
    assert shake.steadied(grey := np.full(shape, level, np.uint8), _HEIGHT) is grey


def test_any_marks_keep_their_size():
    for grey in map(scattered, range(50)):
        assert shake.steadied(grey, _HEIGHT).shape == grey.shape
