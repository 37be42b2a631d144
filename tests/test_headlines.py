"""Large type beside small print."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from ocrmypdf_textsr import enlarge, restore
from ocrmypdf_textsr.headlines import lift_headlines
from ocrmypdf_textsr.scoring import errors
from ocrmypdf_textsr.shapes import Shapes
from tests.pages import TEXT, WIDTH, Page, font, scan, sharp
from tests.test_layout import scattered

pytestmark = pytest.mark.sidecar_only


def titled(text="FILE THE", face="Sans-Bold", points=44, ink=0, ground=255, **style):
    page = Image.new("L", (1920, 2000), 255)
    page.paste(sharp(), (0, 800))
    page.paste(ground, (60, 150, 1860, 700))
    type_ = ImageFont.truetype(f"Liberation{face}.ttf", points * 600 / 72)
    ImageDraw.Draw(page).text((960, 425), text, ink, type_, "mm", **style)
    return page


def lifted(grey):
    grey = np.array(grey)
    return lift_headlines(grey, Shapes.of(grey < 200, with_holes=True)), grey


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"face": "Sans-Regular"},
        {"face": "Serif-Bold", "ink": 150},
        {"ink": 255, "ground": 70},
        {"ground": 160},
    ],
    ids=["bold", "regular", "grey", "banner", "tinted"],
)
def test_a_title_is_read(ocr, monkeypatch, style):
    page = Page(WIDTH, 240).draw(scan(150, page=titled(**style)))
    assert errors(f"FILE THE {TEXT}", ocr(page).text)["word"].percent == 0
    monkeypatch.setattr(restore, "lift_headlines", lambda *_: [])
    assert "FILE THE" not in ocr(page).text


@settings(max_examples=12)
@given(st.integers(12, 66), st.sampled_from(["Sans-Regular", "Serif-Bold"]), st.booleans())
def test_type_of_any_size_keeps_its_shape(points, face, is_reversed):
    tones = {"ink": 255, "ground": 0} if is_reversed else {}
    result = enlarge(scan(150, page=titled("HALT", face, points, **tones)))
    true = titled("HALT", face, points).resize(result.size, Image.BOX)
    found, wanted = (np.asarray(image)[: image.height * 2 // 5] < 128 for image in (result, true))
    assert (found & wanted).sum() > 0.6 * (found | wanted).sum()


def test_the_hole_in_a_lone_letter_stays_white():
    (headline,), _ = lifted(scan(150, page=titled("A", points=70)))
    assert len(Shapes.of(np.asarray(headline.image) > 128).areas) == 3


def test_small_print_is_left_to_the_network():
    page = scan(150, page=titled())
    headlines, rest = lifted(page)
    assert len(headlines) == 1
    assert rest[:200].min() > 230
    assert (rest[200:] == np.asarray(page)[200:]).all()


def test_a_row_of_rounded_boxes_with_words_in_them_is_no_title():
    page = Image.new("L", (2400, 600), 255)
    for x in range(300, 2200, 560):
        ImageDraw.Draw(page).rounded_rectangle((x - 250, 150, x + 250, 450), 110, None, 0, 12)
        ImageDraw.Draw(page).text((x, 300), "Sign here", 0, font(10), "mm")
    assert not lifted(scan(100, page=page))[0]


def test_only_what_is_lifted_changes_whatever_the_marks():
    for grey in map(scattered, range(200)):
        for tones in (grey, 255 - grey):
            headlines, rest = lifted(tones)
            for image, left, top in headlines:
                place = np.s_[top : top + image.height, left : left + image.width]
                rest[place] = tones[place]
            assert (rest == tones).all()
