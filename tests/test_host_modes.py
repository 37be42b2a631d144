"""OCRmyPDF's other options and inputs, with the plugin on."""

import io

import pikepdf
import pytest
from ocrmypdf.pdfa import file_claims_pdfa
from PIL import Image, ImageOps

from ocrmypdf_textsr.scoring import errors
from tests.conftest import Result, command
from tests.pages import TEXT, WIDTH, Page, encoded, joined, scan


@pytest.mark.parametrize(
    "options",
    [
        {"redo_ocr": True},
        {"force_ocr": True},
        {"skip_text": True},
        {"clean": True},
        {"clean": True, "unpaper_args": "--no-deskew", "rasterizer": "ghostscript"},
        {"clean_final": True},
        {"oversample": 400},
        {"rasterizer": "ghostscript"},
        {"deskew": True, "clean": True, "rotate_pages": True},
    ],
    ids=str,
)
def test_mode(ocr, scan75, options):
    result = ocr(scan75, **options)
    assert result.error < 2.5
    result.assert_on_ink()


@pytest.mark.parametrize("visible", [False, True])
def test_pdfa(ocr, scan75, visible):
    result = ocr(scan75, output_type="pdfa", optimize=1, textsr_visible=visible)
    assert file_claims_pdfa(result.pdf)["pass"]
    assert [image[:2] for image in result.images()] == [(720, 450) if visible else (240, 150)]
    result.assert_on_ink()


def test_only_chosen_scanned_pages_are_touched(ocr, tmp_path):
    pages = [Page().draw(scan(60)), Page().text("Born digital", 20, 70), Page().draw(scan())]
    pdf = joined(pages, tmp_path / "three.pdf")
    result = ocr(pdf, pages="2-3", skip_text=True, textsr_visible=True)
    assert [image[:2] for image in result.images()] == [(192, 120), (720, 450)]
    assert errors(TEXT, result.text.split("\f")[-1])["word"].percent < 2.5


def test_visible_keeps_colours_and_pictures(ocr, caplog):
    image = ImageOps.colorize(scan(), (20, 40, 160), (250, 240, 200))
    image.paste((200, 30, 30), (215, 115, 235, 145))
    with pikepdf.open(ocr(Page().draw(image), textsr_visible=True).pdf) as pdf:
        [stream] = (o for o in pdf.objects if isinstance(o, pikepdf.Stream) and "/Width" in o)
        shown = pikepdf.PdfImage(stream).as_pil_image()
    assert "pypdfium2" not in caplog.text
    assert shown.getpixel((675, 390)) == pytest.approx((200, 30, 30), abs=6)
    assert shown.getpixel((10, 10)) == pytest.approx((250, 240, 200), abs=2)


@pytest.mark.parametrize("kind", ["PDF", pytest.param("PNG", marks=pytest.mark.newest_only)])
def test_stdin_to_stdout(scan75, kind):
    data = scan75.read_bytes() if kind == "PDF" else encoded(scan(), "PNG")
    done = command("ocrmypdf", "--plugin", "ocrmypdf_textsr", "-", "-", input=data, text=False)
    assert "seventeen crates" in Result(done.stdout, "", []).layer()


def transparent():
    return Image.merge("RGBA", [*Image.new("RGB", scan().size).split(), ImageOps.invert(scan())])


@pytest.mark.parametrize(
    ("name", "image", "tags", "dpi"),
    [
        ("untagged.jpg", scan(), {"quality": 90}, 72),
        ("tagged.jpg", scan(), {"dpi": (72, 72), "quality": 90}, 72),
        ("tagged.png", scan(), {"dpi": (75, 75)}, 75),
        ("screenshot.png", transparent(), {"dpi": (96, 96)}, 96),
    ],
)
def test_image_files_need_no_image_dpi(ocr, tmp_path, name, image, tags, dpi):
    image.save(tmp_path / name, **tags)
    result = ocr(tmp_path / name)
    assert f"taking the image to be {dpi} dpi" in result.messages
    assert result.error < 2.5


def test_a_multi_page_tiff_stream(ocr):
    tiff = encoded(scan(), "TIFF", save_all=True, append_images=[scan(100)])
    assert ocr(io.BytesIO(tiff)).text.count("seventeen crates") == 2


def test_a_given_image_dpi_wins(ocr, tmp_path):
    scan().save(tmp_path / "in.png")
    with pikepdf.open(ocr(tmp_path / "in.png", image_dpi=150).pdf) as pdf:
        assert float(pdf.pages[0].mediabox[2]) == pytest.approx(WIDTH / 2)


def test_an_untagged_photo_becomes_a_letter_wide_page_and_is_not_enlarged(ocr, tmp_path):
    photo = Image.new("L", (1700, 1800), 255)
    photo.paste(scan(300), (100, 100))
    photo.save(tmp_path / "in.jpg")
    result = ocr(tmp_path / "in.jpg")
    assert "to be 200 dpi" in result.messages
    assert "leaving the scan alone" in result.messages
