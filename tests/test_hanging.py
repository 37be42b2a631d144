"""Scripts whose letters hang from a line."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrmypdf_textsr.layout import hanging
from ocrmypdf_textsr.scoring import errors
from tests.pages import Page, scan
from tests.test_layout import scattered

pytestmark = pytest.mark.sidecar_only

WORDS = ("ਪੰਜਾਬੀ ਸੰਸਾਰ ਜ਼ਿੰਦਗੀ ਸੰਗੀਤ ਖ਼ਬਰਾਂ ਸ਼ਹਿਰਾਂ ਪਿੰਡਾਂ ਕਿਤਾਬਾਂ ਸੰਬੰਧੀ ਜ਼ਰੂਰਤ ਹਜ਼ਾਰਾਂ ਮੰਤਰੀ ਅੰਗਰੇਜ਼ੀ").split()
PUNJABI = "\n".join(" ".join((WORDS * 2)[n : n + 5]) for n in range(0, 12, 2))


@pytest.fixture
def page():
    sharp, type_ = Image.new("L", (1920, 1200), 255), "NotoSansGurmukhi-Regular.ttf"
    ImageDraw.Draw(sharp).text((150, 150), PUNJABI, 0, ImageFont.truetype(type_, 84), spacing=50)
    return Page().draw(scan(100, page=sharp))


@pytest.mark.parametrize("options", [{}, {"tesseract_pagesegmode": 6}, {"textsr_reread": True}])
def test_lines_of_punjabi_are_not_dropped(ocr, monkeypatch, page, options):
    assert errors(PUNJABI, ocr(page, language=["pan"], **options).text)["word"].percent < 10
    monkeypatch.setattr(hanging, "_thin_columns", lambda _: [])
    assert errors(PUNJABI, ocr(page, language=["pan"], **options).text)["word"].percent > 25


@pytest.mark.parametrize("languages", [["eng"], ["hin", "jpn"], ["Japanese"], ["spanish"]])
def test_other_scripts_stay_whole(languages):
    word = Image.new("L", (90, 20))
    assert not hanging.part_hanging_letters(word, languages)
    assert not np.asarray(word).any()
    assert hanging.part_hanging_letters(word, [*languages, "script/Bengali"])


def test_seams_take_little_from_any_marks_and_add_nothing():
    seams = 0
    for before in map(scattered, range(50)):
        seams += hanging.part_hanging_letters(after := Image.fromarray(before.copy()), ["ben"])
        assert (np.asarray(after) >= before).all()
        assert (np.asarray(after) > before).sum() <= (before < 255).sum() / 9
    assert seams
