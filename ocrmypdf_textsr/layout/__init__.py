"""Guide Tesseract's layout analysis with rules, which it heeds and then erases."""

from PIL import Image

from ocrmypdf_textsr.layout.gutters import gutter_rules
from ocrmypdf_textsr.layout.phrases import find_phrases, inked_cells
from ocrmypdf_textsr.layout.tables import row_rules


def draw_rules(image: Image.Image) -> int:
    """Rule the tables and gutters of an image that states its dpi, and count the rules."""
    inked = inked_cells(image)
    phrases = find_phrases(inked)
    if rows := sum(rule.draw(image) for rule in list(row_rules(image, inked, phrases))):
        inked = inked_cells(image)  # a gutter ends at a table
    return rows + sum(rule.draw(image) for rule in gutter_rules(image, inked, phrases))
