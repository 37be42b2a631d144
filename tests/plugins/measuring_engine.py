"""Another OCR engine: it 'reads' the size of the image that it is given."""

from ocrmypdf import hookimpl
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from PIL import Image


class MeasuringEngine(TesseractOcrEngine):
    @staticmethod
    def generate_hocr(input_file, output_hocr, output_text, options):
        output_hocr.write_text("")
        output_text.write_text("{} {}".format(*Image.open(input_file).size))


@hookimpl
def get_ocr_engine(options):
    return MeasuringEngine()
