"""Scans that some program enlarged before we see them."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ocrmypdf_textsr import enlarge, plan
from ocrmypdf_textsr.grids import find_grid
from tests.pages import Page, bilevel, font, saved, scan
from tests.test_layout import scattered

pytestmark = pytest.mark.sidecar_only


def stretched(image, across, down=None, kernel=Image.NEAREST):
    size = round(image.width * across), round(image.height * (down or across))
    return image.resize(size, kernel)


@pytest.mark.parametrize("seed", range(30))
def test_the_old_pixels_come_back_from_any_enlargement_and_crop(seed):
    rng, old = np.random.default_rng(seed), scan(100)
    kernel, pitch = [Image.NEAREST, Image.BICUBIC][seed % 2], rng.uniform(2.1, 6)
    left, top = rng.integers(1, 9, 2)
    grey = np.asarray(saved(stretched(old, pitch, kernel=kernel), 90))[top:, left:]
    grid = find_grid(grey)
    assert grid.pitch == pytest.approx(pitch, rel=0.01)
    found, wanted = grid.old_pixels(grey)[:180, :300], np.asarray(old, float)
    shifts = np.ndindex(5, 5)
    assert min(abs(wanted[y : y + 180, x : x + 300] - found).mean() for y, x in shifts) < 1.5


@pytest.mark.parametrize("zooms", [(1, 2), (300 / 204, 300 / 98)])
def test_a_fax_with_repeated_rows_gets_square_pixels(zooms):
    fax = bilevel(scan(204, 98)).convert("L")
    grey = np.asarray(stretched(fax, *zooms))
    height, width = find_grid(grey).old_pixels(grey).shape
    assert height == fax.height
    assert width == pytest.approx(fax.width / 2, rel=0.05)


@pytest.mark.parametrize("dpi", [60, 100, 150, 200, 300, 600])
def test_a_scan_with_its_own_pixels_has_no_grid(dpi):
    own = scan(dpi)
    for image in (own, saved(own, 30), bilevel(own), own.convert("1")):
        assert find_grid(np.asarray(image.convert("L"))) is None


@pytest.mark.parametrize("bars", [(400, 0, 900, 1), (400, 0, 1, 400)])
def test_rules_and_barcodes_beside_a_few_words_are_no_grid(bars):
    page = Image.new("L", (1300, 400), 255)
    page.paste(scan(100).crop((0, 0, 90, 200)))
    left, top, width, height = bars
    for at in 4 * np.flatnonzero(np.random.default_rng(0).random(220) < 0.3):
        x, y = (left, at) if height == 1 else (left + at, top)
        ImageDraw.Draw(page).rectangle((x, y, x + max(width, 4) - 1, y + max(height, 4) - 1), 0)
    assert find_grid(np.asarray(page)) is None


@pytest.mark.parametrize("kernel", [Image.NEAREST, Image.BICUBIC])
@pytest.mark.parametrize("pitch", [2.8, 4.2])
def test_a_sharp_stamp_keeps_an_enlarged_page_from_being_shrunk(kernel, pitch):
    page = stretched(Image.fromarray(np.tile(scan(72), (5, 3))), pitch, kernel=kernel)
    assert find_grid(np.asarray(page))
    ImageDraw.Draw(page).text((900, 2), "ACME-0004827", 0, font(1.1 * pitch))
    grid = find_grid(np.asarray(page))
    assert not grid or grid.pitch < 1.5  # an overtone may fit the stamp as well


def test_any_marks_can_be_searched_and_taken_back():
    pages = [np.full((200, 300), level, np.uint8) for level in (0, 255)]
    assert [find_grid(grey) for grey in pages] == [None, None]
    grids = [
        (grey, find_grid(grey))
        for grey in (
            np.kron(scattered(n)[:150, :150], np.ones((3, 3), np.uint8)) for n in range(40)
        )
    ]
    sizes = [grid.old_pixels(grey).size / grey.size for grey, grid in grids if grid]
    assert sizes
    assert all(0 < size < 1 for size in sizes)


def test_a_blocky_scan_reads_as_its_old_pixels_do(ocr):
    page = Page().draw(stretched(scan(60), 5))
    result = ocr(page)
    assert "interpolated" in result.messages
    assert result.error < 5 < 15 < ocr(page, textsr_when="never").error


def test_large_text_is_left_alone_though_it_is_blocky():
    image = stretched(scan(300), 2)
    assert not plan(image).enlarges
    assert enlarge(image) is image
