"""A halftone picture must not be measured as text, nor read as words."""

import numpy as np
import pytest
from PIL import Image

from ocrmypdf_textsr import enlarge, plan
from ocrmypdf_textsr.wisps import erase_wisps
from tests.pages import HEIGHT, TEXT, Page, bilevel, saved, scan, sharp
from training.data.texture import noise

SWITCH = "ocrmypdf_textsr.restore.erase_wisps"


def under_a_halftone(seed, lines_an_inch):
    text, rng = np.asarray(sharp()), np.random.default_rng(seed)
    tone = np.tanh(sum(noise(rng, text.shape, grain) for grain in (400, 150, 40, 15)) / 2)
    y, x = np.indices(text.shape) * 2 * np.pi * lines_an_inch / 600 / np.sqrt(2)
    dots = 0.9 * tone > (np.cos(x + y) + np.cos(x - y)) / 2
    return Image.fromarray(np.vstack([dots * np.uint8(255), text]))


@pytest.mark.parametrize("dpi, lines_an_inch", [(150, 85), (150, 65)])
def test_rows_of_dots_are_not_measured_as_text(dpi, lines_an_inch):
    height = plan(scan(dpi, page=under_a_halftone(0, lines_an_inch))).text_height
    assert height == pytest.approx(plan(scan(dpi)).text_height, rel=0.1)


@pytest.mark.parametrize("is_bilevel, seed, lines_an_inch", [(True, 0, 65), (False, 2, 55)])
def test_a_halftone_gives_no_words(ocr, monkeypatch, is_bilevel, seed, lines_an_inch):
    image = scan(100, page=under_a_halftone(seed, lines_an_inch))
    page = Page(height=2 * HEIGHT).draw(bilevel(image) if is_bilevel else image)
    assert ocr(page).text.split() == TEXT.split()
    monkeypatch.setattr(SWITCH, lambda *_: None)
    assert len(ocr(page).text.split()) > len(TEXT.split())


def embossed():
    text = np.asarray(sharp(), np.float32)
    return Image.fromarray((127.5 + (text - np.roll(text, (5, 5), (0, 1))) / 2).astype(np.uint8))


def half_pale():
    text = np.array(sharp())
    text[570:] = 180 + text[570:] * 0.29
    return Image.fromarray(text)


@pytest.mark.parametrize(
    "image",
    [
        saved(scan(55), 30),
        bilevel(scan(90)),
        scan(100, page=half_pale()),
        scan(130, page=embossed()),
    ],
    ids=["tiny", "bilevel", "half pale", "embossed"],
)
def test_doubtful_and_pale_print_is_kept(monkeypatch, image):
    kept = np.asarray(enlarge(image, when="always")) < 190
    monkeypatch.setattr(SWITCH, lambda *_: None)
    assert kept.sum() > 0.99 * (np.asarray(enlarge(image, when="always")) < 190).sum()


@pytest.mark.parametrize("seed", range(12))
def test_on_any_page_it_only_whitens_and_only_where_the_scan_has_more_ink(seed):
    rng = np.random.default_rng(seed)
    shape, scale, height = rng.integers(1, 200, 2), rng.integers(2, 5), rng.uniform(2, 20)
    own = np.where(np.arange(shape[1]) < 9, 0, rng.integers(190, 256, shape)).astype(np.uint8)
    before = own.repeat(scale, 0).repeat(scale, 1)
    erase_wisps(after := before.copy(), own, height, has_greys=False)
    assert np.array_equal(after, before)
    erase_wisps(after, np.zeros_like(own), height, has_greys=True)
    assert ((after == before) | (after == 255)).all()
    assert (after[before == 0] == 0).all()
