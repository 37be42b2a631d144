"""Make the demo's sample scan, in a typeface kept out of training, and the README's picture."""

import io
from pathlib import Path

import pikepdf
from PIL import Image, ImageDraw, ImageFont

from ocrmypdf_textsr import enlarge
from training.data import fonts
from training.pages import scanned_pdf

_DPI, _SCAN_DPI, _POINTS = 600, 60, 9


def write_sample(text: Path, pdf: Path, picture: Path) -> None:
    [face] = (face for face in fonts.faces("PT Serif") if face.style == "regular")
    font = ImageFont.truetype(face.path, _POINTS * _DPI // 72)
    page = Image.new("L", (2100, 1150), 238)
    ImageDraw.Draw(page).text((130, 110), text.read_text(encoding="utf-8"), 25, font, spacing=30)
    pdf.write_bytes(scanned_pdf(page, _DPI, (_SCAN_DPI, _SCAN_DPI), bilevel=False))

    with pikepdf.open(pdf) as document:
        [stream] = document.pages[0].Resources.XObject.values()
        scan = Image.open(io.BytesIO(stream.read_raw_bytes()))
    width, height = scan.width * 3, scan.height * 3
    pair = Image.new("L", (2 * width, height))
    pair.paste(scan.resize((width, height), Image.Resampling.NEAREST))
    pair.paste(enlarge(scan).resize((width, height), Image.Resampling.LANCZOS), (width, 0))
    pair.save(picture, optimize=True)


if __name__ == "__main__":
    write_sample(
        *map(Path, ("examples/sample.txt", "examples/sample.pdf", "docs/before-after.png"))
    )
