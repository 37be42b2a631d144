"""One scan reads equally well however its PDF stores it."""

import struct
import zlib

import numpy as np
import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageCms, ImageOps

from ocrmypdf_textsr.host.drawing import open_drawing
from ocrmypdf_textsr.host.scans import find_scans
from tests.pages import HEIGHT, WIDTH, Page, bilevel, encoded, group4, scan

GREY, BITS = scan(), bilevel(scan(120))
NEGATIVE = ImageOps.invert(GREY)


def cmyk(page):
    blank = Image.new("L", GREY.size)
    return page.draw(Image.merge("CMYK", [blank, blank, blank, NEGATIVE]))


def indexed(page):
    table = bytes(255 - n for n in range(256) for _ in range(3))
    return page.draw(NEGATIVE, ColorSpace=Array([Name.Indexed, Name.DeviceRGB, 255, table]))


def icc(page):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    space = Array([Name.ICCBased, page.pdf.make_stream(profile, N=3)])
    return page.draw(GREY.convert("RGB"), ColorSpace=space)


def sixteen_bit(page):
    data = zlib.compress((np.asarray(GREY, np.uint16) * 257).astype(">u2").tobytes())
    return page.draw(GREY, data=data, BitsPerComponent=16)


def inline(page):
    header = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm BI /W {GREY.width} /H {GREY.height} /CS /G /BPC 8"
    return page.add(f"{header} /F /AHx ID {GREY.tobytes().hex()}> EI Q")


def in_form(page):
    form = page.pdf.make_stream(
        b"q 50 0 0 50 5 5 cm /Scan Do Q",
        Subtype=Name.Form,
        BBox=[0, 0, 60, 60],
        Matrix=[2, 0, 0, 2, -10, -10],
        Resources=Dictionary(XObject=Dictionary(Scan=page.image(GREY))),
    )
    return page.draw(form, (WIDTH / 100, 0, 0, HEIGHT / 100, 0, 0))


def tiled(across, down):
    def store(page):
        for left in range(0, GREY.width, across):
            for top in range(0, GREY.height, down):
                right, bottom = min(left + across, GREY.width), min(top + down, GREY.height)
                tile = GREY.crop((left, top, right, bottom))
                place = [tile.width, 0, 0, tile.height, left, GREY.height - bottom]
                page.draw(tile, [0.96 * term for term in place])
        return page

    return store


def ccitt(page, bits=BITS):
    parameters = Dictionary(K=-1, Columns=bits.width, BlackIs1=True)
    return page.draw(bits, data=group4(bits), Filter=Name.CCITTFaxDecode, DecodeParms=parameters)


def jbig2(page):
    """A page segment, then one generic region coded as Group 4, in which black is 1."""
    about = struct.pack(">4IBH", *BITS.size, 0, 0, 0, 0)
    region = struct.pack(">4IBB", *BITS.size, 0, 0, 0, 1) + group4(ImageOps.invert(BITS))
    segments = enumerate([(48, about), (38, region)])
    data = b"".join(struct.pack(">IBBBI", n, kind, 0, 1, len(s)) + s for n, (kind, s) in segments)
    return page.draw(BITS, data=data, Filter=Name.JBIG2Decode)


GREY_FORMS = {
    "flate": lambda page: page.draw(GREY),
    "rgb": lambda page: page.draw(GREY.convert("RGB")),
    "jpeg2000": lambda page: page.draw(GREY, data=encoded(GREY, "JPEG2000"), Filter=Name.JPXDecode),
    "decode": lambda page: page.draw(NEGATIVE, Decode=[1, 0]),
    "soft mask": lambda page: page.draw(Image.new("L", GREY.size), SMask=page.image(NEGATIVE)),
    "indexed": indexed,
    "icc": icc,
    "16-bit": sixteen_bit,
    "inline": inline,
    "form": in_form,
    "strips": tiled(240, 7),
    "tiles": tiled(64, 64),
    "flipped": lambda page: page.draw(ImageOps.flip(GREY), (WIDTH, 0, 0, -HEIGHT, 0, HEIGHT)),
    "old text": lambda page: page.text("tbe harhour", 18, 120, invisible=True).draw(GREY),
}
BILEVEL_FORMS = {
    "bits": lambda page: page.draw(BITS),
    "ccitt": ccitt,
    "jbig2": jbig2,
    "stencil": lambda page: page.draw(BITS, ImageMask=True, ColorSpace=None),
}
LOSSY_FORMS = {
    "jpeg": lambda page: page.draw(GREY, data=encoded(GREY, "JPEG"), Filter=Name.DCTDecode),
    "cmyk": cmyk,
    "107x124": lambda page: page.draw(scan(107, 124)),
    "fax": lambda page: ccitt(page, bilevel(scan(204, 98))),
}
FORMS = GREY_FORMS | BILEVEL_FORMS | LOSSY_FORMS


@pytest.mark.parametrize("form", GREY_FORMS | BILEVEL_FORMS)
def test_the_scans_own_pixels_are_found(tmp_path, form):
    with open_drawing(FORMS[form](Page()).save(tmp_path / "in.pdf"), 0) as drawing:
        [found] = find_scans(drawing)
    wanted = np.asarray(GREY if form in GREY_FORMS else BITS.convert("L"), int)
    assert np.abs(found.grey - wanted).max() <= 1


def assert_reads_well(result):
    assert result.error < 2.5
    result.assert_on_ink()


def test_a_fine_fax_reads_well(ocr):
    assert_reads_well(ocr(ccitt(Page(), bilevel(scan(204, 196)))))


@pytest.mark.parametrize("form", FORMS)
def test_reads_well_and_visible_swaps_in_a_larger_image_that_looks_the_same(ocr, tmp_path, form):
    """One run serves both: the visible image is swapped only after the page has been read."""
    source = FORMS[form](Page()).save(tmp_path / "in.pdf")
    assert_reads_well(result := ocr(source, textsr_visible=True, redo_ocr=form == "old text"))
    with open_drawing(source, 0) as before, open_drawing(result.pdf, 0) as after:
        assert next(find_scans(after)).dpi > 2.9 * next(find_scans(before)).dpi
        small = [page.render(np.diag([0.25, 0.25, 1]), (57, 36)) for page in (before, after)]
    assert np.abs(small[0].astype(int) - small[1]).mean() < 8
    with pikepdf.open(result.pdf) as pdf:
        assert pdf.check_pdf_syntax() == []
