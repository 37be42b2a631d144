"""Guide Tesseract's layout analysis with marks that it heeds, but does not read."""

from PIL import Image

from ocrmypdf_textsr.layout.ballast import add_ballast
from ocrmypdf_textsr.layout.digits import split_digits
from ocrmypdf_textsr.layout.gutters import gutter_rules
from ocrmypdf_textsr.layout.phrases import find_phrases, inked_cells
from ocrmypdf_textsr.layout.sideways import lies_sideways
from ocrmypdf_textsr.layout.slopes import cut_falling_lines
from ocrmypdf_textsr.layout.stacks import find_stacks
from ocrmypdf_textsr.layout.tables import row_rules


def draw_guides(image: Image.Image) -> int:
    """Mark up an image that states its dpi, and count the marks."""
    if not lies_sideways(image):
        return _draw_upright(image)
    # Tesseract turns sideways lines this way, whichever way up that leaves them.
    turned = image.transpose(Image.Transpose.ROTATE_90)
    if count := _draw_upright(turned):
        image.paste(turned.transpose(Image.Transpose.ROTATE_270))
    return count


def _draw_upright(image: Image.Image) -> int:
    inked = inked_cells(image)
    phrases = find_phrases(inked)
    stacks = find_stacks(phrases, inked.shape)
    count = cut_falling_lines(image) + split_digits(image, phrases, stacks)
    if rows := sum(rule.draw(image) for rule in row_rules(image, inked, phrases, stacks)):
        inked = inked_cells(image)  # a gutter ends at a table
    count += rows + sum(rule.draw(image) for rule in gutter_rules(inked, phrases))
    return count + add_ballast(image, phrases)
