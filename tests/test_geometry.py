"""Words land on their ink wherever the scan lies, and however OCRmyPDF turns it."""

import math

import numpy as np
import pikepdf
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from ocrmypdf_textsr import enlarge, plan
from ocrmypdf_textsr.host.alignment import turn_between
from ocrmypdf_textsr.host.drawing import open_drawing
from ocrmypdf_textsr.host.scans import find_scans
from tests.pages import HEIGHT, WIDTH, Page, scan, sharp

COS, SIN = math.cos(math.radians(1.5)), math.sin(math.radians(1.5))
PLACEMENTS = {
    "margins": ((WIDTH, 0, 0, HEIGHT, 40.3, 71.7), {"MediaBox": [0, 0, 300, 260]}),
    "offset box": ((WIDTH, 0, 0, HEIGHT, 50, 80), {"MediaBox": [50, 80, 280.4, 224]}),
    "crop box": ((WIDTH, 0, 0, HEIGHT, 0, 0), {"CropBox": [10, 0, 225, HEIGHT]}),
    "rotate 90": (
        (0, WIDTH, -HEIGHT, 0, HEIGHT, 0),
        {"MediaBox": [0, 0, HEIGHT, WIDTH], "Rotate": 90},
    ),
    "rotate 180": ((-WIDTH, 0, 0, -HEIGHT, WIDTH, HEIGHT), {"Rotate": 180}),
    "rotate 270": (
        (0, -WIDTH, HEIGHT, 0, 0, WIDTH),
        {"MediaBox": [0, 0, HEIGHT, WIDTH], "Rotate": 270},
    ),
    "tilted": ((WIDTH * COS, WIDTH * SIN, -HEIGHT * SIN, HEIGHT * COS, 2, -3), {}),
    "user unit": (
        (WIDTH / 2, 0, 0, HEIGHT / 2, 0, 0),
        {"MediaBox": [0, 0, WIDTH / 2, HEIGHT / 2], "UserUnit": 2},
    ),
}


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_placement(ocr, placement):
    matrix, entries = PLACEMENTS[placement]
    result = ocr(Page().set(**entries).draw(scan(), matrix))
    assert result.error < 2.5
    result.assert_on_ink(lambda x, y: pikepdf.Matrix(*matrix).transform((x, 1 - y)))


def test_deskew_straightens_the_text_layer_with_the_page(ocr):
    crooked = sharp().rotate(2, Image.Resampling.BICUBIC, fillcolor=255)
    result = ocr(Page().draw(scan(100, page=crooked)), deskew=True)
    assert result.error < 2.5
    result.assert_on_ink()


@pytest.mark.parametrize(
    "degrees", [90, *(pytest.param(n, marks=pytest.mark.newest_only) for n in (0, 180, 270))]
)
def test_rotate_pages_works_at_75_dpi(ocr, degrees):
    page = Image.fromarray(np.tile(np.asarray(scan()), (3, 1))).rotate(degrees, expand=True)
    result = ocr(Page(page.width * 0.96, page.height * 0.96).draw(page), rotate_pages=True)
    with pikepdf.open(result.pdf) as pdf:
        assert pdf.pages[0].get("/Rotate", 0) == degrees
    assert result.text.count("harbour office") == 3


@pytest.mark.parametrize("rasterizer", ["pypdfium", "ghostscript"])
def test_rotate_pages_adds_to_a_pages_own_rotation(ocr, rasterizer):
    page = Page().draw(scan().rotate(180)).set(Rotate=90)
    result = ocr(page, rotate_pages=True, rasterizer=rasterizer)
    with pikepdf.open(result.pdf) as pdf:
        assert pdf.pages[0].Rotate == 180
    result.assert_on_ink(lambda x, y: ((1 - x) * 230.4, y * 144))


@pytest.mark.newest_only
@given(st.integers(0, 3), st.floats(-5, 5))
@example(0, 0.25)
def test_any_turn_is_recovered(quarters, tilt):
    before = scan(150)
    after = before.rotate(90 * quarters, expand=True).rotate(tilt, 3, fillcolor=255)
    found = turn_between(np.asarray(before), np.asarray(after))
    assert abs((found - 90 * quarters - tilt + 180) % 360 - 180) < 0.1


def test_an_unrelated_image_is_no_turn():
    assert turn_between(np.asarray(scan()), np.asarray(scan().transpose(0))) is None


@pytest.mark.newest_only
@given(st.integers(1, 300), st.integers(1, 300), st.floats(50, 200), st.floats(0, 9))
def test_pixels_are_exact_at_any_size_and_resolution(tmp_path_factory, width, height, dpi, margin):
    pixels = np.random.default_rng(0).integers(256, size=(height, width), dtype=np.uint8)
    across, down = width * 72 / dpi, height * 72 / dpi
    margin = min(margin, across, down)
    page = Page(across + 2 * margin, down + 2 * margin)
    page.draw(Image.fromarray(pixels), (across, 0, 0, down, margin, margin))
    with open_drawing(page.save(tmp_path_factory.mktemp("pdf") / "in.pdf"), 0) as drawing:
        [found] = find_scans(drawing)
    assert np.array_equal(found.grey, pixels)


@pytest.mark.newest_only
def test_a_page_on_its_right_side_is_enlarged_as_if_upright(ocr):
    upright = scan(60)
    lying = upright.rotate(-90, expand=True)
    turned_back = enlarge(lying, alphabetic=True).rotate(90, expand=True)
    assert np.array_equal(turned_back, enlarge(upright, alphabetic=True))
    assert not plan(lying).is_sideways  # Chinese may run downwards, with upright letters
    result = ocr(Page(HEIGHT, WIDTH).draw(lying))
    assert result.error < 4


@pytest.mark.newest_only
@pytest.mark.parametrize("dpi", [60, 100])
def test_columns_of_dashes_beside_upright_text_do_not_turn_it(dpi):
    y, x = np.indices((sharp().height, 1400))
    dashes = np.where((x % 110 < 40) & (y % 28 < 8), 0, 255).astype(np.uint8)
    page = Image.fromarray(np.hstack([sharp(), dashes]))
    assert not plan(scan(dpi, page=page), alphabetic=True).is_sideways
