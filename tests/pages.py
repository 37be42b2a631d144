"""Small scans with known text, and the many ways that a PDF can store one."""

import io
import zlib
from functools import cache

import numpy as np
import pikepdf
from pikepdf import Name
from PIL import Image, ImageDraw, ImageFilter, ImageFont

LINES = [
    "The harbour office received seventeen crates",
    "of coffee from Lisbon on Monday morning.",
    "Invoice 4827 shows a balance of 1,350 pounds,",
    "payable within thirty days of delivery.",
    "Please return the signed copy to our agent",
    "before the winter season closes the river.",
    "Questions about freight should go to the clerk,",
    "who keeps the ledger for every voyage.",
]
TEXT = "\n".join(LINES)
WIDTH, HEIGHT = 230.4, 144.0  # points: whole pixels at 75, 100 and 300 dpi
_FINE = 600


@cache
def font(points):
    return ImageFont.truetype("LiberationSerif-Regular.ttf", round(points * _FINE / 72))


def _origin(line):
    return 18, 22 + 14 * line


def centre_of(word, points=9.5):
    """Where a word's ink is, as fractions of the page from its top left."""
    line = next(n for n, text in enumerate(LINES) if word in text)
    before = LINES[line].partition(word)[0]
    offset = (font(points).getlength(before) + font(points).getlength(word) / 2) * 72 / _FINE
    x, baseline = _origin(line)
    return (x + offset) / WIDTH, (baseline - 0.3 * points) / HEIGHT


@cache
def sharp(points=9.5):
    image = Image.new("L", (round(WIDTH * _FINE / 72), round(HEIGHT * _FINE / 72)), 255)
    for n, line in enumerate(LINES):
        origin = tuple(np.multiply(_origin(n), _FINE / 72))
        ImageDraw.Draw(image).text(origin, line, 0, font(points), anchor="ls")
    return image


def scan(dpi=75, down=None, page=None):
    """What a scanner makes of the sharp page."""
    page = page or sharp()
    size = round(page.width * dpi / _FINE), round(page.height * (down or dpi) / _FINE)
    soft = page.filter(ImageFilter.GaussianBlur(0.3 * _FINE / dpi))
    return soft.resize(size, Image.Resampling.BOX)


def bilevel(image):
    return image.point(lambda level: 255 * (level > 170), "1")


def encoded(image, kind, **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def saved(image, quality):
    return Image.open(io.BytesIO(encoded(image, "JPEG", quality=quality)))


def group4(image):
    tiff = encoded(image, "TIFF", compression="group4", strip_size=1 << 30)
    tags = Image.open(io.BytesIO(tiff)).tag_v2
    return tiff[tags[273][0] :][: tags[279][0]]


class Page:
    """A one-page PDF, built up an operator at a time."""

    def __init__(self, width=WIDTH, height=HEIGHT):
        self.pdf = pikepdf.new()
        self.page = self.pdf.add_blank_page()
        self.page.MediaBox = [0, 0, width, height]
        self.whole = (width, 0, 0, height, 0, 0)
        self.content = b""

    def image(self, image, data=None, **entries):
        """An image XObject: Flate pixels, unless `data` and a Filter are given."""
        space = {"RGB": Name.DeviceRGB, "CMYK": Name.DeviceCMYK}.get(image.mode, Name.DeviceGray)
        usual = {
            "Type": Name.XObject,
            "Subtype": Name.Image,
            "Width": image.width,
            "Height": image.height,
            "ColorSpace": space,
            "BitsPerComponent": 1 if image.mode == "1" else 8,
            "Filter": Name.FlateDecode,
        }
        entries = {key: value for key, value in (usual | entries).items() if value is not None}
        return self.pdf.make_stream(data or zlib.compress(image.tobytes()), **entries)

    def draw(self, what, matrix=None, data=None, **entries):
        stream = self.image(what, data, **entries) if isinstance(what, Image.Image) else what
        name = self.page.add_resource(stream, Name.XObject, Name(f"/X{len(self.content)}"))
        terms = " ".join(f"{term:.5f}" for term in matrix or self.whole)
        return self.add(f"q {terms} cm {name} Do Q")

    def text(self, words, x, y, points=8, invisible=False):
        helvetica = pikepdf.Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        self.page.add_resource(helvetica, Name.Font, Name.F)
        return self.add(f"q BT {3 * invisible} Tr /F {points} Tf {x} {y} Td ({words}) Tj ET Q")

    def add(self, operators):
        self.content += (operators.encode() if isinstance(operators, str) else operators) + b"\n"
        return self

    def set(self, **entries):
        for key, value in entries.items():
            self.page[f"/{key}"] = value
        return self

    def save(self, path):
        self.page.Contents = self.pdf.make_stream(self.content)
        self.pdf.save(path)
        return path


def joined(pages, path):
    pdf = pikepdf.new()
    sources = [pikepdf.open(page.save(io.BytesIO())) for page in pages]
    for source in sources:
        pdf.pages.extend(source.pages)
    pdf.save(path)
    return path
