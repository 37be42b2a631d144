"""What forms, receipts and tables of contents have besides words."""

import re
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrmypdf_textsr import enlarge, plan, planning, restore, tiles
from ocrmypdf_textsr.layout import stacks
from ocrmypdf_textsr.scoring import errors
from tests.pages import LINES, TEXT, WIDTH, Page, font, scan, sharp
from tests.test_layout import WORDS, written

pytestmark = pytest.mark.sidecar_only


def under_text(draw_on, dpi=100):
    """The usual lines, and as much room again for `draw_on`."""
    page = Image.new("L", (1920, 2400), 255)
    page.paste(sharp())
    draw_on(ImageDraw.Draw(page))
    return scan(dpi, page=page)


def barcode(draw):
    edges = 150 + 11 * np.random.default_rng(0).integers(1, 5, 50).cumsum()
    for left, right in edges.reshape(-1, 2).tolist():
        draw.rectangle((left, 1400, right, 1700), 0)


def flow_chart(draw):
    for x, y in product((400, 950, 1500), (1300, 1850)):
        draw.rounded_rectangle((x - 230, y, x + 230, y + 260), 50, 220, 0, 6)
        draw.line((x, y + 260, x, y + 550), 0, 6)


def ink_below_text(image):
    grey = np.asarray(enlarge(image))
    return (grey[len(grey) // 2 :] < 170).sum()


@pytest.mark.parametrize(("drawing", "knob"), [(barcode, "_LEAST_BAR"), (flow_chart, "_SMALL")])
def test_nothing_is_left_of_a_drawing(monkeypatch, drawing, knob):
    left = ink_below_text(image := under_text(drawing, 150))
    monkeypatch.setattr(tiles, knob, {"_LEAST_BAR": 127, "_SMALL": 0}[knob])
    assert left < ink_below_text(image) / 10


@pytest.mark.parametrize("gap", [0, 20], ids=["joined", "apart"])
def test_digits_in_boxes_are_read(ocr, monkeypatch, gap):
    numbers = ["40527318", "96271403", "58830264"]

    def combs(draw):
        for top, number in zip(range(1300, 2200, 300), numbers, strict=True):
            for left, digit in zip(range(150, 950, 100), number, strict=True):
                draw.rectangle((left, top, left + 104 - gap, top + 125), None, 0, 5)
                draw.text((left + 52 - gap / 2, top + 65), digit, 0, font(10), "mm")

    def found():
        text = ocr(Page(WIDTH, 288).draw(under_text(combs))).text.replace(" ", "")
        return [number for number in numbers if number in text]

    assert found() == numbers
    monkeypatch.setattr(restore, "erase_combs", lambda *_: None)
    assert len(found()) <= 1


def test_a_row_of_square_letters_is_not_erased(monkeypatch):
    type_ = ImageFont.truetype("NotoSansCJK-Regular.ttc", 150)
    image = under_text(lambda draw: draw.text((150, 1400), "回国的日期和田园", 0, type_))
    expected = enlarge(image).tobytes()
    monkeypatch.setattr(restore, "erase_combs", lambda *_: None)
    assert enlarge(image).tobytes() == expected


def test_a_receipt_in_capitals_keeps_its_amounts_whole(ocr, monkeypatch):
    type_ = ImageFont.truetype("LiberationMono-Regular.ttf", 90)
    page, cents = (
        Image.new("L", (2400, 2400), 255),
        np.random.default_rng(2).integers(9999, size=18),
    )
    rows = [(WORDS[n].upper()[:9], f"{1000 + amount / 7:.2f}") for n, amount in enumerate(cents)]
    for n, (item, amount) in enumerate(rows):
        ImageDraw.Draw(page).text((150, 100 + 120 * n), f"{item} ITEM", 0, type_)
        ImageDraw.Draw(page).text((2200, 100 + 120 * n), amount, 0, type_, "ra")

    def whole():
        text = ocr(Page(288, 288).draw(scan(150, page=page))).text
        return sum(bool(re.search(f"ITEM {amount}", text)) for _, amount in rows)

    assert whole() >= len(rows) - 1
    monkeypatch.setattr(stacks, "_AMOUNT", 0)
    assert whole() < len(rows) / 3


@pytest.mark.parametrize("dpi", [150, 200, 300])
@pytest.mark.parametrize("leader", [".", ". ", "-"])
def test_leaders_are_not_taken_for_tiny_text(dpi, leader):
    entries = [(20, 20 + 16 * n, LINES[n % 8][:22]) for n in range(15)]
    dots = leader * int(1700 / font(10).getlength(leader))
    pages = written(entries), written(entries + [(130, y, dots) for _, y, _ in entries])
    bare, dotted = (plan(scan(dpi, page=page)).text_height for page in pages)
    assert dotted == pytest.approx(bare, rel=0.15)


def test_shrinking_blurs_a_dot_screen_away(ocr, monkeypatch):
    monkeypatch.setattr(planning, "descreened", lambda grey: grey)
    y, x = np.indices((1500, 2400)) * 0.36
    screen = np.where(np.cos(x + y) + np.cos(x - y) > 0.5, 0, 255).astype(np.uint8)
    grey = np.minimum(sharp().resize((2400, 1500)), screen)
    page = Page(288, 180).draw(Image.fromarray(grey).reduce(4))
    error = errors(TEXT, ocr(page).text)["word"].percent
    monkeypatch.setattr(planning, "_TALL", np.inf)
    assert error < errors(TEXT, ocr(page).text)["word"].percent / 3


def test_chinese_is_not_shrunk(ocr, monkeypatch):
    type_, page = (
        ImageFont.truetype("NotoSansCJK-Regular.ttc", 56),
        Image.new("L", (1920, 1200), 255),
    )
    lines = ["请在收到货物后三十天内支付全部款项", "如有疑问请联系港口管理处的值班员"] * 4
    ImageDraw.Draw(page).text((150, 100), "\n".join(lines), 0, type_, spacing=50)
    source = Page().draw(scan(150, page=page))
    result = ocr(source, language=["chi_sim"])
    assert "enlarging" in result.messages
    monkeypatch.setattr(planning, "_BEST_HEIGHT", 3)
    assert ocr(source, language=["eng", "chi_sim"]).text.count("请") >= 6
    assert ocr(source, language=["chi_sim"]).text == result.text
