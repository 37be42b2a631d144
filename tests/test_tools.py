"""`textsr inspect`, `compare` and `upscale`."""

import json
import subprocess
import sys

import lxml.html
import pytesseract
import pytest
from PIL import Image, ImageDraw, ImageOps, ImageSequence

from tests.conftest import textsr
from tests.pages import TEXT, Page, font, joined, scan, sharp


def test_the_plugin_imports_none_of_the_tools():
    code = "import sys, ocrmypdf_textsr; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "ocrmypdf_textsr.host.hooks" in modules
    assert not modules & {"typer", "jinja2", "distributed", "torch", "ocrmypdf_textsr.tools"}


def test_inspect_surveys_a_tree_and_goes_on_past_a_broken_file(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a\x1b[2J.pdf").write_text("no PDF")
    old = Page().draw(scan()).text("old", 9, 9, invisible=True)
    joined([old, Page().draw(scan(300)), Page().text("Digital", 9, 9)], tmp_path / "sub" / "b.PDF")
    result = textsr("inspect", tmp_path, "--json")
    broken, *pages = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, "error" in broken) == (1, True)
    facts = [(page["enlarged"], page["old_text_layer"], page["real_text"]) for page in pages]
    assert facts == [(True, True, False), (False, False, False), (False, False, True)]
    assert pages[0]["scans"][0]["dpi"] == 75
    plain = textsr("inspect", tmp_path)
    assert "1 of 3 pages would be enlarged" in plain.stdout
    assert "\x1b" not in plain.output


def test_inspect_heeds_the_language(tmp_path):
    source = Page().draw(scan(150, page=sharp(16))).save(tmp_path / "large.pdf")
    assert "1 of 1" in textsr("inspect", source, "-l", "eng+deu").stdout
    assert "0 of 1" in textsr("inspect", source, "-l", "eng+jpn").stdout


def test_inspect_plans_an_image_as_it_does_a_pdf(tmp_path):
    scan(100).save(image := tmp_path / "page.png", dpi=(100, 100))
    pdf = Page().draw(scan(100)).save(tmp_path / "page.pdf")
    for language in ("eng", "tha"):
        found = (textsr("inspect", source, "-l", language).stdout for source in (image, pdf))
        of_image, of_pdf = (text.partition(", page 1: ")[2] for text in found)
        assert "enlarging" in of_image
        assert of_image == of_pdf


def test_compare_shows_the_gain_and_keeps_text_as_text(tmp_path):
    page = sharp().copy()
    ImageDraw.Draw(page).text((150, 1090), "<script> and <em> stay", 0, font(10))
    source = Page().draw(scan(65, page=page)).save(tmp_path / "-<img src=x onerror=a()>.pdf")
    (truth := tmp_path / "truth.txt").write_text(f"{TEXT}\nscript and em stay", encoding="utf-16")
    result = textsr("compare", source, "--truth", truth, "-o", tmp_path / "c.html", "--json")
    figures = json.loads(result.stdout)
    assert figures["after"]["word_error"] < figures["before"]["word_error"] / 2
    assert figures["after"]["confidence"] > figures["before"]["confidence"]
    html = lxml.html.parse(tmp_path / "c.html")
    assert html.findtext(".//h1") == source.name
    assert not html.xpath("//script | //em | //*[@onerror]")
    assert {url[:22] for url in html.xpath("//@src | //@href")} == {"data:image/png;base64,"}
    assert set(" ".join(html.xpath("//td[@class='new']/text()")).split()) & set(TEXT.split())


def test_compare_names_the_cause_and_writes_nothing(tmp_path, scan75):
    result = textsr("compare", scan75, "-o", tmp_path / "c.html", "--", "-l", "klingon")
    assert (result.exit_code, "klingon" in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == [scan75]


def test_upscale_keeps_each_pages_size_on_paper(tmp_path):
    scan(120).save(tmp_path / "in.tif", save_all=True, append_images=[scan(300)], dpi=(120, 120))
    assert textsr("upscale", tmp_path / "in.tif", tmp_path / "out.tiff").exit_code == 0
    frames = [frame.copy() for frame in ImageSequence.Iterator(Image.open(tmp_path / "out.tiff"))]
    inches = [frame.width / frame.info["dpi"][0] for frame in frames]
    assert inches == pytest.approx([3.2, 8], abs=0.01)
    assert (frames[0].width > 700, frames[1].tobytes()) == (True, scan(300).tobytes())


def test_upscale_takes_a_turned_transparent_image(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = Image.merge("LA", [Image.new("L", scan().size), ImageOps.invert(scan())])
    image.rotate(90, expand=True).save(tmp_path / "in.png", exif=exif, dpi=(75, 75))
    assert textsr("upscale", tmp_path / "in.png", tmp_path / "out.jpg").exit_code == 0
    result = Image.open(tmp_path / "out.jpg")
    assert result.width / result.info["dpi"][0] == pytest.approx(3.2, abs=0.02)
    assert "seventeen crates" in pytesseract.image_to_string(result)


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        ("in.tif", "in.tif", "never overwritten"),
        ("in.tif", "link.tif", "never overwritten"),
        ("in.tif", "out.png", "must be a TIFF"),
        ("in.tif", "out.doc", "must be named as"),
        ("in.tif", "nowhere/out.tif", "no folder"),
        ("bad.png", "out.png", "cannot identify"),
    ],
)
def test_upscale_refuses_and_loses_nothing(tmp_path, source, target, cause):
    scan().save(tmp_path / "in.tif", save_all=True, append_images=[scan()])
    (tmp_path / "link.tif").symlink_to("in.tif")
    (tmp_path / "bad.png").write_text("no image")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = textsr("upscale", tmp_path / source, tmp_path / target)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
