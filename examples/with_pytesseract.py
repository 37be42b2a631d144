"""Print the text of a low-resolution image: with_pytesseract.py IMAGE"""

import sys

import pytesseract
from PIL import Image

import ocrmypdf_textsr

with Image.open(sys.argv[1]) as image:
    print(ocrmypdf_textsr.plan(image), file=sys.stderr)
    print(pytesseract.image_to_string(ocrmypdf_textsr.enlarge(image)))
