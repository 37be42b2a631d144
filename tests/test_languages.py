"""Scripts that the networks hardly know, or that Tesseract lays out in its own way."""

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageStat

from ocrmypdf_textsr import planning
from ocrmypdf_textsr.languages import Trait, traits_of
from ocrmypdf_textsr.model import load_model
from ocrmypdf_textsr.paper import to_grey, to_ink
from ocrmypdf_textsr.reread import vote
from ocrmypdf_textsr.restore import restore
from ocrmypdf_textsr.scoring import errors
from tests.pages import Page, bilevel, saved, scan

pytestmark = pytest.mark.sidecar_only

THAI = (
    "ที่นี่มีผู้ซื้อน้ำมันทั้งสิ้นยี่สิบเอ็ดราย ",
    "ซึ่งต้องชำระหนี้ที่สำนักงานท่าเรือ ",
    "ตั้งแต่วันนี้ถึงสิ้นปีนี้ ",
    "ผู้ที่มีข้อสงสัยให้ติดต่อเจ้าหน้าที่ ",
)
CHINESE = (
    "请在收到货物后三十天内支付全部款项",
    "如有疑问请联系港口管理处的值班员",
    "账簿由副经理随船携带并逐笔誊清",
)


def written(phrases, face):
    lines = ["".join((phrases * 4)[n : n + 2]) for n in range(8)]
    sharp, type_ = Image.new("L", (3000, 1300), 255), ImageFont.truetype(face, 80)
    for n, line in enumerate(lines):
        ImageDraw.Draw(sharp).text((150, 120 + 128 * n), line, 0, type_)
    return sharp, "".join(lines)


def error(text, result):
    return errors(*("".join(side.split()) for side in (text, result.text)))["character"].percent


def test_the_marks_of_thai_make_no_lines_of_their_own(ocr, monkeypatch):
    sharp, text = written(THAI, "NotoSerifThai-Regular.ttf")
    page = Page(360, 156).draw(scan(120, page=sharp))
    assert error(text, ocr(page, language=["tha"])) < 4
    monkeypatch.setattr(planning, "_STACKED_HEIGHT", planning.TARGET_HEIGHT)
    assert error(text, ocr(page, language=["tha"])) > 8


def test_thai_keeps_its_first_reading(ocr):
    page = Page(360, 156).draw(scan(90, page=written(THAI, "NotoSerifThai-Regular.ttf")[0]))
    assert ocr(page, language=["tha"], textsr_reread=True).text.count("งานท่าเรือ") >= 3


def test_the_second_reading_keeps_doubted_words_of_other_scripts(ocr, monkeypatch):
    sharp, text = written(CHINESE, "NotoSerifCJK-Regular.ttc")
    page = Page(360, 156).draw(saved(scan(70, page=sharp), 60))
    kept = ocr(page, language=["chi_sim"], textsr_reread=True)
    monkeypatch.setattr(vote, "is_of_other_script", lambda _: False)
    assert error(text, kept) < error(text, ocr(page, language=["chi_sim"], textsr_reread=True)) - 2


@pytest.mark.parametrize("stored", [lambda image: saved(image, 70), bilevel])
def test_an_unfamiliar_script_stays_closer_to_its_scan(stored):
    grey = stored(scan(100, page=written(CHINESE, "NotoSerifCJK-Regular.ttc")[0])).convert("L")
    pixels, size = np.asarray(grey), (2 * grey.width, 2 * grey.height)
    interpolated = Image.fromarray(to_grey(to_ink(pixels, 12))).resize(size)

    def distance(language):
        plan = planning.Policy.for_languages([language]).plan(pixels, 100)
        drawn = restore(pixels, plan, load_model(), size)
        return ImageStat.Stat(ImageChops.difference(drawn, interpolated)).mean[0]

    assert distance("chi_sim") < 0.8 * distance("eng")


def test_vertical_writing_in_black_and_white_is_left_alone():
    grey = scan(110, page=written(CHINESE, "NotoSerifCJK-Regular.ttc")[0]).rotate(90, expand=True)

    def enlarges(image, language):
        return planning.Policy.for_languages([language]).plan(np.asarray(image), 110).enlarges

    assert enlarges(grey, "jpn_vert")
    assert enlarges(two_toned := bilevel(grey).convert("L"), "jpn")
    assert not enlarges(two_toned, "jpn_vert")


@pytest.mark.parametrize(
    ("languages", "traits"),
    [
        (["eng", "deu_latf", "srp_latn", "rus", "ell", "ara", "script/Latin"], Trait(0)),
        (["eng", "heb"], Trait.UNFAMILIAR),
        (["script/HanT_vert"], Trait.UNFAMILIAR | Trait.INTRICATE | Trait.VERTICAL),
        (["chi_tra"], Trait.UNFAMILIAR | Trait.INTRICATE),
        (["Thaana"], Trait.UNFAMILIAR),
        (["ben", "Thai"], ~Trait.VERTICAL),
    ],
)
def test_each_language_adds_its_traits(languages, traits):
    assert traits_of(languages) == traits
