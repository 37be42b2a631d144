"""The second reading and the report."""

import hashlib
import json
import os

import pypdfium2
import pytesseract
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ocrmypdf import BoundingBox, OcrClass, OcrElement
from ocrmypdf.exceptions import BadArgsError
from ocrmypdf.hocrtransform import HocrParser
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ocrmypdf_textsr.host import engine
from ocrmypdf_textsr.model import find_model
from ocrmypdf_textsr.reread.revise import page_text, revise
from ocrmypdf_textsr.reread.vote import text_of, vote
from ocrmypdf_textsr.scoring import words
from tests.conftest import command
from tests.pages import HEIGHT, TEXT, WIDTH, Page, centre_of, font, joined, scan, sharp
from tests.test_plugin import MEASURING
from training.data import fonts


def reading(*found):
    """From (text, left, right, confidence)."""
    return [
        OcrElement(OcrClass.WORD, BoundingBox(left, 0, right, 10), text=text, confidence=confidence)
        for text, left, right, confidence in found
    ]


def outcome(*readings, familiar=frozenset()):
    return " ".join(
        filter(None, (text_of(verdict.chosen) for verdict in vote(list(readings), familiar)))
    )


def test_two_views_outvote_one_and_may_split_a_word():
    first = reading(("payto", 0, 50, 0.8), ("1O0", 60, 90, 0.5))
    other = reading(("pay", 0, 28, 0.85), ("to", 33, 50, 0.85), ("100", 60, 90, 0.6))
    assert outcome(first, other, other) == "pay to 100"


def test_junk_that_no_other_view_sees_is_dropped():
    assert outcome(reading(("ee", 0, 20, 0.2), ("sum", 40, 70, 0.87)), [], []) == "sum"


def test_the_pages_own_words_tip_the_vote_but_its_numbers_do_not():
    first = reading(("Lisbou", 0, 50, 0.8), ("4327", 60, 90, 0.8))
    other = reading(("Lisbon", 0, 50, 0.7), ("4827", 60, 90, 0.7))
    assert outcome(first, other, familiar={"lisbon", "4827"}) == "Lisbon 4327"


def test_a_missed_word_needs_firm_support():
    assert outcome([], reading(("sum", 0, 30, 0.5)), []) == ""
    assert outcome([], reading(("sum", 0, 30, 0.9)), reading(("sum", 0, 30, 0.8))) == "sum"


@given(st.lists(st.tuples(st.text("ab1", min_size=1), st.floats(0.5, 1)), max_size=8))
def test_views_that_agree_change_nothing(found):
    same = reading(*((text, 50 * n, 50 * n + 45, sure) for n, (text, sure) in enumerate(found)))
    assert outcome(same, same, same) == text_of(same)
    assert not any(verdict.is_disputed for verdict in vote([same, same, same]))


@pytest.fixture
def careless_first_reading(monkeypatch):
    """Tesseract, whose first reading then loses a line, misreads a number and adds junk."""
    read_tree = engine.read_tree

    def damaged(image, options):
        page, text = read_tree(image, options)
        if "sheet" not in image.name:
            for paragraph in page.children:
                kept = (line for line in paragraph.children if line.children[0].text != "payable")
                paragraph.children = list(kept)
            number = next(word for word in page.words if word.text == "4827")
            number.text, number.confidence = "4321", 0.4
            last = page.lines[-1]
            junk = BoundingBox(
                last.bbox.right + 30, last.bbox.top, last.bbox.right + 60, last.bbox.bottom
            )
            last.children.append(OcrElement(OcrClass.WORD, junk, text="eee", confidence=0.2))
        return page, text

    monkeypatch.setattr(engine, "read_tree", damaged)


def test_mistakes_are_mended_in_order_on_their_ink_and_reported(
    ocr, tmp_path, careless_first_reading
):
    result = ocr(Page().draw(scan(90)), textsr_reread=True, textsr_report=tmp_path / "r.json")
    assert words(result.text) == words(result.layer()) == words(TEXT)
    result.assert_on_ink()
    first = json.loads((tmp_path / "r.json").read_text())["pages"][0]["disagreements"][0]
    assert (first["text"], first["readings"][0], first["number"]) == ("4827", "4321", True)
    left, top, right, bottom = first["box"]
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx(centre_of("4827"), abs=0.02)


@pytest.mark.parametrize("degrees", [90, -90])
def test_a_number_stamped_sideways_is_read_either_way(ocr, degrees):
    stamp, sheet = Image.new("L", (800, 130), 255), sharp().copy()
    ImageDraw.Draw(stamp).text((10, 5), "Folio 73920461", 0, font(12))
    sheet.paste(stamp.rotate(degrees, expand=True), (1770, 200))
    result = ocr(Page().draw(scan(100, page=sheet)), textsr_reread=True)
    assert "Folio 73920461" in result.text
    layer = pypdfium2.PdfDocument(result.pdf)[0].get_textpage()
    start, count = layer.search("73920461").get_next()
    first, last = layer.get_charbox(start), layer.get_charbox(start + count - 1)
    assert (last[1] > first[1]) == (degrees > 0)
    assert (first[0] + first[2]) / 2 == pytest.approx(1835 / sheet.width * WIDTH, abs=4)


def test_a_column_of_digits_that_was_taken_for_a_sideways_line_is_read_by_rows(tmp_path):
    image, digits = Image.new("L", (300, 500), 255), "47352974"
    for n, digit in enumerate(digits):
        ImageDraw.Draw(image).text((100, 40 + 45 * n), digit, 0, font(6))
    box = BoundingBox(*ImageOps.invert(image).getbbox())
    junk = [OcrElement(OcrClass.WORD, box, text=text, confidence=0.2) for text in ("oOo", "NM")]
    line = OcrElement(OcrClass.LINE, box, children=junk, textangle=90)
    page = OcrElement(OcrClass.PAGE, children=[OcrElement(OcrClass.PARAGRAPH, children=[line])])

    def read(sheet):
        hocr = pytesseract.image_to_pdf_or_hocr(sheet, config="--psm 6", extension="hocr")
        (tmp_path / "sheet.hocr").write_bytes(hocr)
        return HocrParser(tmp_path / "sheet.hocr").parse()

    revise(page, image, image, read)
    assert page_text(page).split() == list(digits)


def test_a_doubtful_date_that_two_views_share_is_kept():
    date = reading(("(08/13/2015)", 0, 90, 0.1))
    assert outcome(date, date, reading(("0(08/132015)", 0, 90, 0.5))) == "(08/13/2015)"


def test_configs_hold_for_the_second_reading(ocr, tmp_path):
    (tmp_path / "letters").write_text("tessedit_char_blacklist 0123456789\n")
    options = {"tesseract_config": [str(tmp_path / "letters")], "tesseract_pagesegmode": 4}
    result = ocr(Page().draw(scan()), textsr_reread=True, **options)
    assert "harbour" in result.text
    assert not any(character.isdigit() for character in result.text)


def test_a_failed_second_reading_keeps_the_first(ocr, monkeypatch):
    page = Page().draw(scan(55))
    first = ocr(page).text
    clock = iter([0, 1, 179.9999, 200])
    monkeypatch.setattr(engine, "monotonic", lambda: next(clock))
    result = ocr(page, textsr_reread=True, tesseract_timeout=180, warns=True)
    assert "page 1 keeps its first reading: --tesseract-timeout ran out" in result.messages
    assert result.text == first


def test_pages_that_need_nothing_are_read_once(ocr):
    page = Page().draw(scan(300))
    assert ocr(page, textsr_reread=True).text == ocr(page, plugin=False).text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pdf_renderer": "sandwich"}, "sandwich"),
        ({"plugins": MEASURING}, "own Tesseract engine"),
        ({"tesseract_pagesegmode": 0}, "pagesegmode"),
        ({"textsr_report": "/no/such/folder/r.json"}, "cannot write"),
        ({"textsr_report": "scan.pdf"}, "ends in .json"),
    ],
)
def test_what_cannot_work_is_refused_up_front(ocr, scan75, options, cause):
    with pytest.raises(BadArgsError, match=cause):
        ocr(scan75, textsr_reread=True, **options)


def test_the_report_never_overwrites_the_input(ocr, scan75):
    with pytest.raises(BadArgsError, match="would overwrite"):
        ocr(scan75, textsr_report=scan75)


@pytest.mark.newest_only
def test_the_report_covers_every_page_with_processes_and_no_output(tmp_path):
    blank = scan().copy()
    ImageDraw.Draw(blank).rectangle((0, 0, WIDTH * 2, HEIGHT * 2), 250)
    pages = [
        Page().draw(scan()),
        Page().draw(scan(300)),
        Page().text("Born digital", 9, 9),
        Page().draw(blank),
    ]
    options = ["--textsr-reread", "--textsr-report", tmp_path / "r.json", "--skip-text", "-j2"]
    options += ["--no-use-threads", "--output-type", "none", "--sidecar", "-"]
    pdf = joined(pages, tmp_path / "in.pdf")
    done = command("ocrmypdf", "--plugin", "ocrmypdf_textsr", *options, pdf, os.devnull)
    assert done.stdout.count("seventeen crates") == 2, done.stderr
    report = json.loads((tmp_path / "r.json").read_text())
    names = "reader", "reader-bilevel", "reader-corrector"
    content = b"".join(find_model().with_stem(name).read_bytes() for name in names)
    digest = hashlib.sha256(content).hexdigest()
    assert report["model"] == {"name": "reader", "sha256": digest}
    actions = [page["action"] for page in report["pages"]]
    assert actions == ["enlarged", "left alone", "skipped", "left alone"]
    [measured] = report["pages"][0]["scans"]
    assert (measured["dpi"], measured["reason"]) == (75, "small_text")
    assert measured["text_height"] == pytest.approx(4.5, abs=0.7)


def test_no_spaces_are_put_inside_chinese(ocr):
    line = "我们的公司今天收到了十七箱咖啡，请在月底以前付款。"
    face = ImageFont.truetype(fonts.faces("AR PL SungtiL GB")[0].path, 68)
    page = Image.new("L", sharp().size, 255)
    ImageDraw.Draw(page).multiline_text((100, 150), "\n".join([line] * 5), 0, face, spacing=60)
    result = ocr(Page().draw(scan(100, page=page)), language=["chi_sim"], textsr_reread=True)
    assert result.text.count("我们的公司今天收到了") >= 4
