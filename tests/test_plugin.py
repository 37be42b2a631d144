"""The main job, and its options, through the real OCRmyPDF."""

import logging
from pathlib import Path

import ocrmypdf
import pytest
from ocrmypdf.exceptions import BadArgsError
from pikepdf import Name

from ocrmypdf_textsr.host import compose
from ocrmypdf_textsr.model import find_model
from tests.conftest import command
from tests.pages import Page, encoded, joined, scan

PLUGINS = Path(__file__).parent / "plugins"
MEASURING = [PLUGINS / "measuring_engine.py"]


def test_reads_a_coarse_scan_better_than_the_hosts_best(ocr):
    image = scan(55)
    page = Page().draw(image, data=encoded(image, "JPEG", quality=70), Filter=Name.DCTDecode)
    best = ocr(page, plugin=False, oversample=300, rasterizer="ghostscript")
    assert ocr(page).error < 0.7 * best.error


@pytest.mark.parametrize("renderer", ["fpdf2", "sandwich"])
def test_words_land_on_their_ink(ocr, scan75, renderer):
    ocr(scan75, pdf_renderer=renderer).assert_on_ink()


@pytest.mark.parametrize(
    "options", [{}, {"force_ocr": True}, {"deskew": True, "clean": True, "oversample": 200}]
)
def test_visible_images_are_the_same_as_without_the_plugin(ocr, scan75, options):
    ours = ocr(scan75, **options)
    assert ours.images() == ocr(scan75, plugin=False, **options).images()
    assert ours.error < 2.5


def test_the_decision_is_one_line_below_warning(ocr, scan75):
    [record] = ocr(scan75).log
    assert record.levelno == logging.INFO
    assert "enlarging" in record.getMessage()
    assert "75 dpi" in record.getMessage()


def test_a_fine_scan_gives_the_same_text_as_without_the_plugin(ocr):
    page = Page().draw(scan(300))
    ours = ocr(page)
    assert "leaving the scan alone" in ours.messages
    assert ours.text == ocr(page, plugin=False).text


def test_text_height_decides_when_the_dpi_lies(ocr):
    fine, coarse = scan(300), scan(75)
    as_72_dpi = ocr(Page(*fine.size).draw(fine))
    assert "leaving the scan alone" in as_72_dpi.messages
    as_300_dpi = ocr(Page(coarse.width * 0.24, coarse.height * 0.24).draw(coarse))
    assert "enlarging" in as_300_dpi.messages
    assert max(as_72_dpi.error, as_300_dpi.error) < 2.5


def test_tesseract_is_told_a_believable_dpi(ocr):
    page = Page(57.6, 36).draw(scan(75))  # it claims 300 dpi
    assert 180 < float(ocr(page, plugins=MEASURING).text.split()[2]) < 300
    ocr(page).assert_on_ink(lambda x, y: (x * 57.6, (1 - y) * 36), within=1)


@pytest.mark.newest_only
@pytest.mark.parametrize("model", ["sparse", "peyrard-mlp", "peyrard-cnn"])
def test_the_other_bundled_models_help(ocr, scan75, model):
    assert ocr(scan75, textsr_model=model).error < ocr(scan75, plugin=False).error / 2


def test_when_overrides_the_decision(ocr, scan75):
    assert ocr(scan75, plugins=MEASURING, textsr_when="never").text == "240 150 75"
    assert (
        ocr(Page().draw(scan(300)), plugins=MEASURING, textsr_when="always").text == "1440 900 450"
    )


@pytest.mark.parametrize("options", [{"tesseract_timeout": 0}, {"ocr_engine": "none"}])
def test_does_nothing_when_ocr_is_off(ocr, scan75, options):
    assert ocr(scan75, **options).log == []


def test_output_stays_within_tesseracts_longest_side(ocr):
    strip = Page(14400, 144)
    for n in range(62):
        strip.draw(scan(), (230.4, 0, 0, 144, 230.4 * n, 0))
    result = ocr(strip, plugins=MEASURING, textsr_model="peyrard-mlp")  # the quickest model
    assert result.text.split()[0] in {"32766", "32767"}


@pytest.mark.skipif(
    "max_ocr_image_mpixels" not in ocrmypdf.OcrOptions.model_fields, reason="a newer option"
)
def test_output_stays_within_the_users_pixel_limit(ocr, scan75):
    width, height, _ = ocr(scan75, plugins=MEASURING, max_ocr_image_mpixels=0.2).text.split()
    assert 190_000 < int(width) * int(height) <= 200_000


@pytest.mark.parametrize("use_threads", [True, pytest.param(False, marks=pytest.mark.newest_only)])
def test_workers_agree(ocr, tmp_path, scan75, use_threads):
    pdf = joined([Page().draw(scan()) for _ in range(3)], tmp_path / "three.pdf")
    result = ocr(pdf, jobs=3, use_threads=use_threads, textsr_model=find_model("reader"))
    assert [page.strip() for page in result.text.split("\f")[:3]] == [ocr(scan75).text.strip()] * 3


def test_a_failure_costs_only_the_enlargement(ocr, scan75, monkeypatch):
    def fail(*_):
        raise MemoryError("no room")

    monkeypatch.setattr(compose, "restore", fail)
    result = ocr(scan75, warns=True)
    assert "page 1 gets ordinary OCR: no room" in result.messages
    assert result.text == ocr(scan75, plugin=False).text


def test_enlarges_what_another_filter_returns(ocr):
    mirrored = Page().draw(scan().transpose(0))
    assert ocr(mirrored, plugins=[PLUGINS / "mirror.py"], rasterizer="ghostscript").error < 2.5


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"textsr_wehn": "auto"}, "unknown option textsr_wehn"),
        ({"textsr_when": "often"}, "auto, always or never"),
        ({"textsr_model": 3}, "a name or a path"),
        ({"textsr_model": "nonesuch"}, "'nonesuch' is neither a file nor a bundled model"),
        ({"textsr_visible": "no"}, "True or False"),
    ],
)
def test_bad_keywords_are_refused(ocr, scan75, keywords, cause):
    with pytest.raises(BadArgsError, match=cause):
        ocr(scan75, **keywords)


def test_a_corrupt_model_is_one_line_and_exit_code_1(scan75, tmp_path):
    model, out = tmp_path / "cut.onnx", tmp_path / "out.pdf"
    model.write_bytes(find_model("reader").read_bytes()[:5000])
    done = command("ocrmypdf", "--plugin", "ocrmypdf_textsr", "--textsr-model", model, scan75, out)
    assert done.returncode == ocrmypdf.ExitCode.bad_args
    [line] = done.stderr.splitlines()
    assert "cut.onnx" in line
    assert not out.exists()
