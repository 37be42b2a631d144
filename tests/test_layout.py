"""Marks that guide Tesseract through tables, columns and dense text."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from ocrmypdf_textsr import enlarge, layout
from ocrmypdf_textsr.host import guides
from ocrmypdf_textsr.layout import draw_guides, phrases, tables
from ocrmypdf_textsr.scoring import errors
from tests.pages import LINES, Page, font, scan, sharp
from training.layouts import close_set_page
from training.pages import scanned_pdf

pytestmark = pytest.mark.sidecar_only

WORDS = " ".join(LINES).split()
ROWS = [
    [" ".join(WORDS[3 * n : 3 * n + 2]), *map(str, (37 * n + 104, 7 * n % 10, 11 * n % 90 + 10))]
    for n in range(14)
]


def written(cells):
    """A page of 360 by 288 points, with each text at its x and y."""
    page = Image.new("L", (3000, 2400), 255)
    for x, y, text in cells:
        ImageDraw.Draw(page).text((x * 600 / 72, y * 600 / 72), text, 0, font(10))
    return page


def table(pitch=16, lefts=(20, 170, 240, 310)):
    return [
        (left, 25 + n * pitch, cell)
        for n, row in enumerate(ROWS)
        for left, cell in zip(lefts, row, strict=True)
    ]


def table_page(pitch=16, degrees=0):
    page = written(table(pitch)).rotate(degrees, Image.BICUBIC, fillcolor=255)
    return Page(360, 288).draw(scan(100, page=page))


def whole_rows(text):
    """How many lines run from a row's label to its last number."""
    return sum(bool(re.search(f"{label} {first} .*{last}", text)) for label, first, _, last in ROWS)


def ruled(page):
    """Where rules are drawn, at Tesseract's size of text; and the image without them."""
    before = page.resize((page.width * 2 // 5, page.height * 2 // 5), Image.BOX)
    before.info["dpi"] = (240, 240)
    draw_guides(after := before.copy())
    return np.asarray(after) < np.asarray(before), np.asarray(before)


@pytest.mark.parametrize(
    ("pitch", "degrees", "options"),
    [
        (16, 0, {}),
        (11, 0, {}),
        (16, -2, {}),
        (16, -6, {"deskew": True}),
        (16, 0, {"deskew": True, "pdf_renderer": "sandwich"}),
    ],
)
def test_a_table_of_short_numbers_is_read_in_rows(ocr, monkeypatch, pitch, degrees, options):
    result = ocr(table_page(pitch, degrees), output_type="pdf", **options)
    assert whole_rows(result.text) >= len(ROWS) - 2, result.text
    monkeypatch.setattr(guides, "draw_guides", lambda _: 0)
    unruled = ocr(table_page(pitch, degrees), output_type="pdf", **options)
    assert whole_rows(unruled.text) < len(ROWS) / 3
    assert result.images() == unruled.images()


def test_a_sideways_table_is_ruled_like_an_upright_one():
    rules, bare = ruled(written(table()))
    sideways = Image.fromarray(bare).rotate(-90, expand=True)
    sideways.info["dpi"] = (240, 240)
    assert draw_guides(sideways)
    assert np.array_equal(np.rot90(sideways) < bare, rules)


def test_a_table_whose_labels_touch_is_ruled_across_and_not_down(monkeypatch):
    cells = [
        (left, 25 + 10 * n + 14 * (n // 5), cell)
        for n, (label, *numbers) in enumerate(ROWS)
        for left, cell in ((20, f"{label} (J.Q)"), (190, "(12/09/2016)"), (300, f"{numbers[0]}.50"))
    ]
    rules = ruled(written(cells))[0]
    assert rules.sum(axis=1).max() > 0.7 * rules.shape[1]
    assert rules.sum(axis=0).max() < 30
    monkeypatch.setattr(phrases, "TALL", 1000)
    assert ruled(written(cells))[0].sum(axis=1).max() < 0.7 * rules.shape[1]


def test_a_grid_of_lone_digits_is_read(ocr, monkeypatch):
    digits = np.random.default_rng(1).integers(10, size=(10, 8))
    cells = [(30 + 36 * x, 60 + 20 * y, str(digit)) for (y, x), digit in np.ndenumerate(digits)]
    page = Page(360, 288).draw(scan(100, page=written([(30, 25, LINES[0]), *cells])))
    truth = " ".join([LINES[0], *map(str, digits.flat)])
    assert errors(truth, ocr(page).text)["number"].percent < 10
    monkeypatch.setattr(layout, "split_digits", lambda *_: 0)
    assert errors(truth, ocr(page).text)["number"].percent > 50


def test_a_digit_in_two_stacks_counts_only_in_the_first():
    image = written([(30, 20 + 16 * n, "8") for n in range(9)]).resize((1200, 960), Image.BOX)
    found = layout.find_phrases(inked := layout.inked_cells(image))
    [stack] = layout.find_stacks(found, inked.shape)
    assert layout.split_digits(image, found, [stack, stack]) == 3


def test_line_numbers_are_read_with_their_lines(ocr, monkeypatch):
    rows = [(str(n + 1), LINES[n % 8]) for n in range(16)]
    cells = [(x, 20 + 16 * n, row[k]) for n, row in enumerate(rows) for k, x in enumerate((30, 70))]
    page = Page(360, 288).draw(scan(100, page=written(cells)))

    def whole():
        text = ocr(page).text
        return sum(f"{number} {line[:12]}" in text for number, line in rows)

    assert whole() > 2 * len(rows) / 3
    monkeypatch.setattr(tables, "_numbered", lambda *_: [])
    assert whole() < len(rows) / 3


def test_the_paper_between_digits_is_pure_white():
    grey = np.asarray(enlarge(scan(100, page=written(table()))))
    assert (grey == 255).mean() > 0.8
    assert not ((grey >= 250) & (grey < 255)).any()


def test_dense_text_is_not_dropped(ocr, monkeypatch, tmp_path):
    page, truth = close_set_page(np.random.default_rng([2, 0]), "PT Serif", table=False)
    (path := tmp_path / "dense.pdf").write_bytes(scanned_pdf(page, 400, (60, 60), bilevel=False))
    error = errors(truth, ocr(path).text)["word"].percent
    monkeypatch.setattr(layout, "add_ballast", lambda *_: 0)
    assert error < errors(truth, ocr(path).text)["word"].percent / 2


@given(st.tuples(*[st.integers(0, 150)] * 4))
def test_black_margins_keep_clear_of_the_text(margins):
    stripes = np.tile(np.uint8([0, 0, 255]), (300, 100))
    image = ImageOps.expand(Image.fromarray(stripes), margins, 255)
    left, top = margins[:2]
    near = np.s_[max(0, top - 40) : top + 340, max(0, left - 40) : left + 340]
    before = np.asarray(image)
    image.info["dpi"] = (240, 240)
    assert draw_guides(image) or max(margins) < 75
    assert (np.asarray(image)[near] == before[near]).all()


def test_a_second_reading_takes_no_rule_for_text(ocr):
    truth = "\n".join(map(" ".join, ROWS))
    assert errors(truth, ocr(table_page(), textsr_reread=True).text)["word"].percent < 3


@pytest.mark.parametrize("options", [{}, {"deskew": True}])
def test_a_mode_without_layout_analysis_gets_no_rules(ocr, monkeypatch, options):
    drawn = []
    monkeypatch.setattr(guides, "draw_guides", drawn.append)
    assert whole_rows(ocr(table_page(), tesseract_pagesegmode=6, **options).text) > len(ROWS) / 2
    assert not drawn


@pytest.mark.parametrize("options", [{}, {"textsr_reread": True}])
def test_a_fault_in_the_guides_costs_nothing_else(ocr, monkeypatch, scan75, options):
    expected = ocr(scan75, **options).text
    monkeypatch.setattr(guides, "draw_guides", lambda _: 1 / 0)
    result = ocr(scan75, warns=True, **options)
    assert result.text == expected
    assert "page 1 is read without its layout guides: division by zero" in result.messages


@given(st.floats(10, 18), st.floats(-3.5, 3.5))
def test_rules_run_clear_of_the_text(pitch, degrees):
    rules, grey = ruled(written(table(pitch)).rotate(degrees, Image.BILINEAR, fillcolor=255))
    assert rules.any()
    assert grey[rules].min() > 170


@pytest.mark.parametrize(
    "page",
    [
        sharp,
        lambda: sharp().rotate(90, expand=True),
        lambda: written(
            [(x, 25 + 16 * n, t) for n in range(8) for x, t in ((20, "12."), (50, LINES[n]))]
        ),
        lambda: written([(x, 25 + 14 * n, LINES[n][:34]) for n in range(8) for x in (15, 190)]),
        lambda: written(
            (left + x, 25 + 18 * n, text)
            for n, row in enumerate(ROWS)
            for left in (20, 200)
            for x, text in ((0, "□"), (20, row[0]))
        ),
    ],
    ids=["prose", "sideways", "numbered list", "columns in step", "checklists"],
)
def test_other_text_gets_no_rules(page):
    assert not ruled(page())[0].any()


@pytest.mark.parametrize("size", [(3, 3), (8, 2000), (2000, 8), (900, 900)])
def test_noise_and_blank_paper_get_no_rules(size):
    noise = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    assert not ruled(Image.fromarray(noise))[0].any()
    assert not ruled(Image.new("L", size, 255))[0].any()


def scattered(seed):
    """Dashes, strokes and blots, many of them in rows and columns."""
    rng = np.random.default_rng(seed)
    grey = np.full(rng.integers(20, 700, 2), 255, np.uint8)
    pitch, most = rng.integers(1, 70, 2), rng.choice([4, 16, 60, 400])
    for top, left in rng.integers(grey.shape, size=(rng.integers(300), 2)) // pitch * pitch:
        grey[top : top + rng.integers(1, 36), left : left + rng.integers(1, most)] = 0
    return grey


def test_any_marks_can_be_guided_and_none_loses_a_whole_row():
    for grey in map(scattered, range(200)):
        image = Image.fromarray(grey).copy()
        image.info["dpi"] = (240, 240)
        draw_guides(image)
        assert (np.asarray(image).min(axis=1) <= grey.min(axis=1)).all()


def test_running_text_is_kept_out_of_the_table_beside_it():
    prose = [(185, 25 + 16 * n, LINES[n % 8][:36]) for n in range(14)]
    across = np.flatnonzero(ruled(written(table(16, (10, 95, 125, 150)) + prose))[0].any(axis=0))
    assert across[[0, -1]] * 72 / 240 == pytest.approx((10, 160), abs=4)


def test_columns_out_of_step_are_parted_by_an_upright_rule():
    cells = [(15, 25 + 16 * n, LINES[n][:34]) for n in range(8)]
    cells += [(190, 30 + 12 * n, LINES[n % 8][:34]) for n in range(10)]
    down, across = np.multiply(ruled(written(cells))[0].nonzero(), 72 / 240)
    assert 180 < across.min() < across.max() < 190
    assert np.ptp(down) == pytest.approx(116, abs=5)
