"""What is on the page besides plain black text."""

import shutil

import numpy as np
import pytest
from pikepdf import Dictionary, Name
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from ocrmypdf_textsr.measure import is_negative, is_thresholded, is_washed_out
from ocrmypdf_textsr.model import find_model
from ocrmypdf_textsr.scoring import errors, words
from tests.pages import HEIGHT, LINES, TEXT, WIDTH, Page, bilevel, font, scan, sharp

pytestmark = pytest.mark.sidecar_only


def light_on_dark_bar():
    page = sharp().copy()
    bar = (0, 330, page.width, 570)
    page.paste(ImageOps.invert(page.crop(bar)), bar)
    return scan(100, page=page)


def shadowed():
    shade = np.linspace(0.5, 1, scan().width)
    return Image.fromarray((np.asarray(scan()) * shade).astype(np.uint8))


def ruled():
    page = sharp().copy()
    for y in range(212, page.height, 117):
        ImageDraw.Draw(page).line((90, y, 1800, y), 0, 6)
    return scan(page=page)


def struck():
    page = sharp().copy()
    for n, line in enumerate(LINES):
        y = 165 + n * 14 * 600 / 72
        ImageDraw.Draw(page).line((150, y, 150 + font(9.5).getlength(line), y), 0, 5)
    return scan(100, page=page)


def on_squared_paper():
    y, x = np.indices(sharp().size[::-1]) % 94 < 6
    page = np.asarray(sharp()) * np.where(y | x, 0.45, 1)
    return scan(100, page=Image.fromarray(page.astype(np.uint8)))


def screenshot():
    """A dark theme with coloured fringes, as subpixel rendering leaves them."""
    thirds = np.asarray(ImageOps.invert(sharp()).resize((307 * 3, 192), Image.Resampling.LANCZOS))
    return Image.fromarray((thirds.reshape(192, 307, 3) * 0.75 + 30).astype(np.uint8))


def deeply_shadowed():
    shade = np.interp(np.linspace(0, 1, scan(100).width), [0.55, 0.75], [0.25, 0.95])
    return Image.fromarray((np.asarray(scan(100)) * shade).astype(np.uint8))


LOOKS = {
    "negative": lambda: ImageOps.invert(scan()),
    "bar": light_on_dark_bar,
    "coloured": lambda: ImageOps.colorize(scan(), (30, 60, 170), (250, 230, 150)),
    "shadowed": shadowed,
    "deeply shadowed": deeply_shadowed,
    "ruled": ruled,
    "struck": struck,
    "screenshot": screenshot,
    "interpolated": lambda: scan().resize((960, 600), Image.Resampling.BICUBIC),
}


@pytest.mark.parametrize("look", LOOKS)
def test_reads_well(ocr, look):
    result = ocr(Page().draw(LOOKS[look]()))
    assert "enlarging" in result.messages
    assert result.error < 2.5


@pytest.mark.parametrize(("ground", "is_inverted"), [(20, False), (20, True), (90, False)])
def test_a_page_on_a_dark_desk_is_a_negative_only_if_its_print_is_light(ground, is_inverted):
    page = np.asarray(scan(100))
    desk = np.pad(255 - page if is_inverted else page, 150, constant_values=ground)
    assert is_negative(desk, 6) == is_inverted


def test_squared_paper_costs_few_words(ocr):
    page = Page().draw(on_squared_paper())
    assert ocr(page).error < 5 < 20 < ocr(page, textsr_when="never").error


def test_a_headline_survives_beside_small_print(ocr):
    page = Image.new("L", (1920, 1800), 255)
    page.paste(sharp(), (0, 600))
    ImageDraw.Draw(page).text((150, 100), "Gazette", 0, font(54), stroke_width=6)
    result = ocr(Page(WIDTH, 216).draw(scan(page=page)))
    assert errors(f"Gazette {TEXT}", result.text)["word"].percent < 2.5
    assert "Gazette" in result.text


def test_small_print_is_read_under_large_type(ocr):
    page = Image.new("L", (1920, 3600), 255)
    for n, line in enumerate(large := TEXT.split()[:8]):
        ImageDraw.Draw(page).text((150, 100 + 390 * n), f"{line} notice", 0, font(30))
    page.paste(sharp().crop((0, 0, 1920, 340)), (0, 3250))
    result = ocr(Page(WIDTH, 432).draw(scan(page=page)))
    wanted = " notice ".join([*large, " ".join(LINES[:2])])
    assert errors(wanted, result.text)["word"].percent < 5, result.text


def photograph(seed):
    rng = np.random.default_rng(seed)
    layers = (
        np.asarray(Image.fromarray(rng.normal(size=(n, n)).astype(np.float32)).resize((400, 300)))
        / n**0.4
        for n in (4, 10, 30, 90, 250)
    )
    return Image.fromarray((128 + 110 * np.tanh(1.5 * sum(layers))).astype(np.uint8))


def noisy(sigma):
    return Image.fromarray(
        np.random.default_rng(0).normal(215, sigma, (300, 400)).clip(0, 255).astype(np.uint8)
    )


WORDLESS = {
    "1x1": Image.new("L", (1, 1), 200),
    "13x13": noisy(30).crop((0, 0, 13, 13)),
    "blank": Image.new("L", (400, 300), 250),
    "grain": noisy(12),
    "specks": bilevel(noisy(20)),
    "dithered grain": noisy(30).convert("1"),
    "dithered photograph": photograph(1).convert("1"),
    "photograph": photograph(1),
}


@pytest.mark.parametrize("kind", WORDLESS)
def test_no_words_are_invented(ocr, kind):
    image = WORDLESS[kind]
    page = Page(max(3, image.width * 0.96), max(3, image.height * 0.96)).draw(image)
    assert len(words(ocr(page).text)) <= len(words(ocr(page, plugin=False).text))


def show_through():
    back = ImageOps.mirror(sharp()).filter(ImageFilter.GaussianBlur(5))
    return scan(150, page=back).point(lambda level: 215 + level * 0.12)


@pytest.mark.parametrize("paper", [245, 20])
def test_a_washed_out_page_is_not_erased(ocr, paper):
    ink = paper + (20 if paper < 128 else -20)
    page = Page().draw(scan(150).point(lambda level: ink + (paper - ink) * level / 255))
    assert ocr(page).error <= ocr(page, plugin=False).error < 10


def test_a_dim_page_is_not_washed_out():
    assert not is_washed_out(np.asarray(scan(100)) // 8, 6)


def test_two_black_lines_keep_show_through_from_counting_as_print():
    page = np.tile(show_through(), (5, 2))
    assert is_washed_out(page, 9)
    page[:70, :480] = np.asarray(scan(150))[:70]
    assert not is_washed_out(page, 9)


@pytest.mark.parametrize("kind", ["dithered grain", "dithered photograph"])
def test_a_dithered_patch_beside_bilevel_text_gives_no_words(ocr, kind):
    image = Image.new("1", (320, 240), 1)
    image.paste(bilevel(scan(100)))
    image.paste(WORDLESS[kind].crop((0, 0, 60, 16)), (25, 205))
    assert is_thresholded(np.asarray(image.convert("L")))
    assert words(ocr(Page(WIDTH, 172.8).draw(image)).text)[-1] == "voyage"


def test_a_stamp_is_kept_once_and_an_old_layer_replaced(ocr):
    page = Page().draw(scan()).text("ARCHIVE 000417", 150, 4).text("tbe", 18, 120, invisible=True)
    result = ocr(page, redo_ocr=True, output_type="pdf")
    assert result.error < 2.5
    assert result.layer().count("000417") == 1
    assert "tbe" not in result.layer()


def test_small_real_text_is_drawn_sharp_when_ocr_is_forced(ocr):
    result = ocr(Page().draw(scan()).text("Reference 739104", 120, 6, points=5.5), force_ocr=True)
    assert errors(f"{TEXT} Reference 739104", result.text)["word"].percent < 2.5
    assert "739104" in result.text


@pytest.mark.parametrize("colour", [0, 1])
def test_covered_text_stays_out_of_the_text_layer(ocr, colour):
    result = ocr(Page().draw(scan()).add(f"{colour} g 10 90 210 13 re f"))
    assert not {"invoice", "4827", "balance", "pounds"} & set(words(result.text))
    assert {"harbour", "payable", "voyage"} <= set(words(result.text))


def test_text_under_a_highlight_is_restored(ocr):
    page = Page().draw(scan())
    page.page.add_resource(Dictionary(BM=Name.Multiply), Name.ExtGState, Name.Marker)
    assert ocr(page.add("/Marker gs 1 1 0 rg 10 90 210 13 re f")).error < 2.5


def test_scans_of_different_resolutions_share_a_page(ocr):
    page = Page(WIDTH, 3 * HEIGHT)
    for n, dpi in enumerate([75, 100, 300]):
        page.draw(scan(dpi), (WIDTH, 0, 0, HEIGHT, 0, n * HEIGHT))
    assert errors(f"{TEXT}\n" * 3, ocr(page).text)["word"].percent < 2.5


def test_a_fine_logo_does_not_hide_a_coarse_scan(ocr):
    result = ocr(Page().draw(scan()).draw(Image.new("L", (200, 200), 90), (12, 0, 0, 12, 215, 3)))
    assert "75 dpi" in result.messages
    assert result.error < 2.5


def vector_text():
    page = Page().draw(photograph(2).resize((48, 30)).point(lambda level: 200 + level // 5))
    for n, line in enumerate(TEXT.splitlines()):
        page.text(line, 18, 122 - 14 * n)
    return page


def mixed_raster(masked):
    ghost = scan(75).filter(ImageFilter.GaussianBlur(0.4)).point(lambda level: 180 + level // 4)
    page = Page().draw(ghost)
    mask = page.image(bilevel(scan(300)), ImageMask=True, ColorSpace=None)
    return page.draw(Image.new("L", ghost.size, 20), Mask=mask) if masked else page.draw(mask)


@pytest.mark.parametrize("page", [vector_text(), mixed_raster(True), mixed_raster(False)])
def test_sharp_text_over_a_coarse_background_is_left_alone(ocr, page):
    result = ocr(page, force_ocr=True)
    assert "enlarging" not in result.messages
    assert result.text == ocr(page, plugin=False, force_ocr=True).text


def test_an_eroded_bilevel_page_is_no_worse(ocr):
    page = Page().draw(scan(150).point(lambda level: 255 * (level > 105), "1"))
    assert ocr(page).error <= ocr(page, plugin=False).error


def test_a_bilevel_page_goes_to_the_specialist(ocr, tmp_path):
    shutil.copy(find_model("reader"), alone := tmp_path / "alone.onnx")
    page = Page().draw(bilevel(scan(100)))
    default, specialist, general = (
        ocr(page, textsr_model=model, textsr_visible=True, output_type="pdf").images()
        for model in (None, "reader-bilevel", alone)
    )
    assert default == specialist != general


def test_repeated_digits_survive(ocr):
    amounts = ["1,100.00", "22,333.44", "5,000.55", "777.11", "90,009.90", "6,688.00"]
    table = Image.new("L", (1920, 1200), 255)
    for n, amount in enumerate(amounts):
        ImageDraw.Draw(table).text((200, 150 + 150 * n), f"Total due   {amount}", 0, font(11))
    assert set(amounts) <= set(ocr(Page().draw(scan(85, page=table))).text.split())
