"""OCR a PDF from Python: python_api.py IN.pdf OUT.pdf"""

import sys

import ocrmypdf

if __name__ == "__main__":
    source, target = sys.argv[1:]
    ocrmypdf.ocr(source, target, plugins=["ocrmypdf_textsr"], textsr_reread=True)
