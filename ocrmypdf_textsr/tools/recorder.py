"""A plugin that keeps, for `textsr compare`, each image that Tesseract saw and what it read."""

import pickle
import shutil
from collections.abc import Generator
from pathlib import Path

from ocrmypdf import OcrElement, OcrEngine, OcrOptions, hookimpl

from ocrmypdf_textsr.host.engine import RereadingEngine


class RecordingEngine(RereadingEngine):
    """It reads only once, as Tesseract's own engine does, unless the filter left a second view."""

    @staticmethod
    def generate_ocr(
        input_file: Path, options: OcrOptions, page_number: int = 0
    ) -> tuple[OcrElement, str]:
        result = RereadingEngine.generate_ocr(input_file, options, page_number)
        stem = Path(options.output_file).with_name(str(page_number + 1))  # type: ignore[arg-type]
        shutil.copyfile(input_file, stem.with_suffix(".png"))
        stem.with_suffix(".pickle").write_bytes(pickle.dumps(result))
        return result


@hookimpl(wrapper=True, tryfirst=True)
def get_ocr_engine() -> Generator[None, OcrEngine, OcrEngine]:
    yield
    return RecordingEngine()
