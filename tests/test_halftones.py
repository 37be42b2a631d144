"""Dot screens: they must not hide the text on them, nor be measured or read as text."""

import numpy as np
import pytest
from PIL import Image

from ocrmypdf_textsr import enlarge, plan, planning
from ocrmypdf_textsr.screens import descreened
from ocrmypdf_textsr.wisps import erase_wisps
from tests.pages import HEIGHT, TEXT, Page, bilevel, saved, scan, sharp
from training.data.texture import noise

pytestmark = pytest.mark.sidecar_only

SWITCH = "ocrmypdf_textsr.restore.erase_wisps"


def screened(tone, lines_an_inch, degrees=45):
    """At 600 dpi. The tone runs from -1 for black to 1 for white."""
    y, x = np.indices(tone.shape) * 2 * np.pi * lines_an_inch / 600
    places = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    return (tone > (np.cos(places.real) + np.cos(places.imag)) / 2) * np.uint8(255)


def shaded(lines_an_inch=55, degrees=45):
    """The last five lines lie on a panel. The scan is a sharp one, at 150 dpi."""
    text = np.asarray(sharp())
    tone = np.where(np.indices(text.shape)[0] > 450, 0.4, 1)
    return Image.fromarray(np.minimum(text, screened(tone, lines_an_inch, degrees))).reduce(4)


def under_a_halftone(seed, lines_an_inch):
    text, rng = np.asarray(sharp()), np.random.default_rng(seed)
    tone = np.tanh(sum(noise(rng, text.shape, grain) for grain in (400, 150, 40, 15)) / 2)
    return Image.fromarray(np.vstack([screened(0.9 * tone, lines_an_inch), text]))


@pytest.mark.parametrize("is_bilevel, lines_an_inch, degrees", [(True, 65, 45), (False, 45, 1)])
def test_text_on_a_shaded_panel_is_read(ocr, monkeypatch, is_bilevel, lines_an_inch, degrees):
    image = shaded(lines_an_inch, degrees)
    page = Page().draw(bilevel(image) if is_bilevel else image)
    error = ocr(page).error
    monkeypatch.setattr(planning, "descreened", lambda grey: grey)
    assert error < min(8, ocr(page).error / 3)


def test_a_screen_may_hide_all_text_but_its_traces_are_no_text():
    tint = screened(np.full(sharp().size[::-1], 0.3), 45, 0)
    bare, printed = (Image.fromarray(page).reduce(4) for page in (tint, np.minimum(tint, sharp())))
    assert not plan(bare).enlarges
    assert plan(printed).text_height == pytest.approx(plan(scan(150)).text_height, rel=0.2)


def test_only_the_panel_changes_and_it_keeps_its_tone():
    before = np.asarray(shaded())
    after, panel = descreened(before), np.s_[262:280, 40:-40]
    assert np.array_equal(after[:48], before[:48])
    assert after[panel].std() < before[panel].std() / 2
    assert after[panel].mean() == pytest.approx(before[panel].mean(), abs=6)


@pytest.mark.parametrize("dpi", [55, 75, 100, 150])
def test_text_and_ruled_tables_have_no_screen(dpi):
    y, x = np.indices(sharp().size[::-1])
    ruled = scan(dpi, page=Image.fromarray(np.asarray(sharp()) * ((y % 117 > 9) & (x % 300 > 9))))
    for image in (scan(dpi), saved(scan(dpi), 30), ruled, bilevel(ruled).convert("L")):
        assert descreened(grey := np.asarray(image)) is grey


def test_a_screen_of_any_size_pitch_and_angle_only_gets_smoother():
    rng, smoothed = np.random.default_rng(0), 0
    for shape in [(1, 1), (31, 90), (90, 31), (32, 32), *rng.integers(1, 200, (25, 2))]:
        grey = screened(np.zeros(shape), rng.uniform(70, 280), rng.uniform(0, 90))
        after = descreened(grey)
        assert (after.shape, after.dtype) == (grey.shape, grey.dtype)
        assert after.std() <= grey.std()
        smoothed += after.std() < 0.7 * grey.std()
    assert smoothed > 12


@pytest.mark.parametrize("dpi, lines_an_inch", [(150, 85), (150, 65)])
def test_rows_of_dots_are_not_measured_as_text(dpi, lines_an_inch):
    height = plan(scan(dpi, page=under_a_halftone(0, lines_an_inch))).text_height
    assert height == pytest.approx(plan(scan(dpi)).text_height, rel=0.1)


def test_a_halftone_gives_no_words(ocr, monkeypatch):
    page = Page(height=2 * HEIGHT).draw(bilevel(scan(100, page=under_a_halftone(0, 65))))
    assert ocr(page).text.split() == TEXT.split()
    monkeypatch.setattr(SWITCH, lambda *_: None)
    assert len(ocr(page).text.split()) > len(TEXT.split())


def embossed():
    text = np.asarray(sharp(), np.float32)
    return Image.fromarray((127.5 + (text - np.roll(text, (5, 5), (0, 1))) / 2).astype(np.uint8))


def half_reversed():
    text = np.array(sharp(8))
    text[570:] = 255 - text[570:] * 0.7
    return Image.fromarray(text)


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
        saved(scan(100, page=half_reversed()), 70),
        scan(130, page=embossed()),
    ],
    ids=["tiny", "bilevel", "half pale", "half reversed", "embossed"],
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
