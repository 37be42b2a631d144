"""`textsr upscale`: image files in and out, for any OCR engine."""

import io
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from PIL import Image, ImageSequence, TiffImagePlugin
from tqdm import tqdm

from ocrmypdf_textsr.images import as_seen, likely_dpi
from ocrmypdf_textsr.tools.files import UsageError, refuse_overwrite, written_whole

_FORMATS_WITH_DPI: dict[str, dict[str, object]] = {
    "PNG": {"compress_level": 3},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "JPEG": {"quality": 92},
    "BMP": {},
}


def upscale(source: Path, target: Path, enlarge: Callable[[Image.Image], Image.Image]) -> None:
    """Enlarge each frame in turn, so that memory does not grow with their number."""
    refuse_overwrite(target, source)
    kind = Image.registered_extensions().get(target.suffix.lower(), "")
    if kind not in _FORMATS_WITH_DPI:
        raise UsageError(f"{target} must be named as one of {', '.join(_FORMATS_WITH_DPI)}")
    with Image.open(source) as image, written_whole(target) as path, ExitStack() as cleanup:
        file = cleanup.enter_context(path.open("w+b"))
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)  # a phone's previews
        if count > 1 and kind != "TIFF":
            raise UsageError(f"{source} has {count} pages, so the output must be a TIFF")
        tiff = TiffImagePlugin.AppendingTiffWriter(file) if count > 1 else None
        if tiff:  # or its finaliser would seek in the closed file, and print a traceback
            cleanup.callback(io.BytesIO.close, tiff)
        for index in tqdm(range(count), "pages", disable=None if tiff else True):
            frame = as_seen(ImageSequence.Iterator(image)[index])
            if max(frame.info.get("dpi", (0,))) < 96.5:
                frame.info["dpi"] = (likely_dpi(frame),) * 2
            result = enlarge(frame)
            result.save(tiff or file, kind, dpi=result.info["dpi"], **_FORMATS_WITH_DPI[kind])
            if tiff:
                tiff.newFrame()
