"""Another OCR engine: it 'reads' the size and dpi of the image that it is given."""

from ocrmypdf import hookimpl
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from PIL import Image


class MeasuringEngine(TesseractOcrEngine):
    @staticmethod
    def generate_hocr(input_file, output_hocr, output_text, options):
        output_hocr.write_text("")
        image = Image.open(input_file)
        output_text.write_text(f"{image.width} {image.height} {image.info['dpi'][0]:.0f}")


@hookimpl
def get_ocr_engine(options):
    return MeasuringEngine()
