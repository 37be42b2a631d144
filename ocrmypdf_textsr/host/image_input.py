"""Let in the image files that OCRmyPDF refuses: untagged, tagged 96 dpi or less, or transparent."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from ocrmypdf import OcrOptions
from PIL import Image, ImageSequence

from ocrmypdf_textsr.images import as_seen, likely_dpi
from ocrmypdf_textsr.model import log

_PDF_HEADER, _HEADER_REACH = b"%PDF-", 1024


@contextmanager
def _input(options: OcrOptions) -> Iterator[BinaryIO]:
    """The input, readable without being used up. A missing file is left for OCRmyPDF to report."""
    source = options.input_file
    if source == "-":
        stdin = cast(io.BufferedReader, sys.stdin.buffer)
        if _PDF_HEADER in stdin.peek(_HEADER_REACH)[:_HEADER_REACH]:
            yield io.BytesIO()
            return
        source = options.input_file = io.BytesIO(stdin.read())
    if isinstance(source, str | bytes | os.PathLike):
        path = Path(os.fsdecode(source))
        with (
            path.open("rb") if path.is_file() and os.access(path, os.R_OK) else io.BytesIO() as file
        ):
            yield file
    elif source.seekable():
        position = source.tell()
        yield cast(BinaryIO, source)
        source.seek(position)
    else:
        yield io.BytesIO()


def _flattened(image: Image.Image, dpi: tuple[float, float]) -> BinaryIO:
    first, *rest = (as_seen(frame) for frame in ImageSequence.Iterator(image))
    stream = io.BytesIO()
    first.save(stream, "TIFF", save_all=True, append_images=rest, dpi=dpi)
    stream.seek(0)
    return stream


def admit_image(options: OcrOptions) -> None:
    """Supply the resolution, and drop the alpha channel, where OCRmyPDF would stop for them."""
    with _input(options) as file:
        if _PDF_HEADER in file.read(_HEADER_REACH):
            return
        try:
            image = Image.open(file)
            tag = image.info.get("dpi", (0, 0))
            if not options.image_dpi and not round(min(tag)) > 96:
                options.image_dpi = likely_dpi(image)
                log.info("textsr: taking the image to be %d dpi", options.image_dpi)
            if image.mode in {"RGBA", "LA"}:
                options.input_file = _flattened(
                    image, (options.image_dpi,) * 2 if options.image_dpi else tag
                )
        except OSError, Image.DecompressionBombError:
            return  # OCRmyPDF opens it next, and says what is wrong with it
