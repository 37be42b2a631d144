"""`--textsr-visible`: swap each small-text scan's image for its enlargement, and nothing else."""

import hashlib
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pikepdf
from pikepdf import Name
from PIL import Image

from ocrmypdf_textsr.host.drawing import Drawing, drawings
from ocrmypdf_textsr.host.geometry import inverse, pitch, scaling
from ocrmypdf_textsr.host.scans import planned, to_enlarge
from ocrmypdf_textsr.look import with_look_of
from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.planning import Policy
from ocrmypdf_textsr.restore import capped_size, restore

_LOSSY = {Name.DCTDecode, Name.JPXDecode}


def _enlarged(
    drawing: Drawing, model: Model, policy: Policy
) -> Iterator[tuple[bytes, Image.Image]]:
    """Each image's stored bytes, and its enlargement in its own orientation."""
    for scan, plan in to_enlarge(planned(drawing, policy)):
        size = capped_size(*np.multiply(scan.grey.shape[::-1], max(1, model.scale / plan.stretch)))
        text = restore(scan.grey, plan, model, size, for_ocr=False)
        to_text = scaling(*np.divide(size, scan.grey.shape[::-1])) @ inverse(scan.to_page)
        for picture in scan.pictures:
            stored, pixels = drawing.contents(picture)
            matrix = to_text @ picture.to_page
            own_size = capped_size(*pitch(matrix) * picture.size)
            matrix = matrix @ scaling(*np.divide(picture.size, own_size))
            method, terms = Image.Transform.AFFINE, matrix[:2].ravel().tolist()
            guide = text.transform(
                own_size, method, terms, Image.Resampling.BILINEAR, fillcolor=255
            )
            yield stored, with_look_of(pixels, guide)


def _store(stream: pikepdf.Stream, image: Image.Image) -> None:
    if stream.get(Name.ImageMask):
        # PDFium shows a stencil's painted pixels as white.
        bits = image.convert("L").point(lambda level: 255 * (level < 128), "1")
        stream.write(zlib.compress(bits.tobytes()), filter=Name.FlateDecode)
    else:
        filters = stream.get(Name.Filter)
        if any(f in _LOSSY for f in (filters if isinstance(filters, pikepdf.Array) else [filters])):
            image.save(jpeg := io.BytesIO(), "JPEG", quality=88)
            stream.write(jpeg.getvalue(), filter=Name.DCTDecode)
        else:
            stream.write(zlib.compress(image.tobytes()), filter=Name.FlateDecode)
        stream.ColorSpace = Name.DeviceGray if image.mode == "L" else Name.DeviceRGB
        stream.BitsPerComponent = 8
    stream.Width, stream.Height = image.size
    if Name.Decode in stream:
        del stream.Decode


def enlarge_visible(
    source: Path, target: Path, pages: list[int], model: Model, policy: Policy
) -> None:
    """Masks, text, annotations and the page's structure stay as they are."""
    named = target.with_suffix(".named.pdf")
    with pikepdf.open(source) as pdf:
        for index in pages:
            pdf.pages[index].externalize_inline_images()
        pdf.save(named, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    with pikepdf.open(named) as pdf:
        by_content: dict[bytes, list[pikepdf.Stream]] = {}
        for item in (item for item in pdf.objects if isinstance(item, pikepdf.Stream)):
            # A colour-key mask names exact colours, which enlarging would blend away.
            is_image = item.get(Name.Subtype) == Name.Image
            if is_image and not isinstance(item.get(Name.Mask), pikepdf.Array):
                by_content.setdefault(hashlib.sha256(item.read_raw_bytes()).digest(), []).append(
                    item
                )
        for drawing in drawings(named, pages):
            for stored, image in _enlarged(drawing, model, policy):
                for stream in by_content.pop(hashlib.sha256(stored).digest(), []):
                    _store(stream, image)
        pdf.save(target)
