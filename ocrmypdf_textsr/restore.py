"""Turn a scan's pixels into clean, large, black-on-white text."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrmypdf_textsr.bands import in_bands
from ocrmypdf_textsr.combs import erase_combs
from ocrmypdf_textsr.correcting import run_corrected
from ocrmypdf_textsr.headlines import Headline, lift_headlines
from ocrmypdf_textsr.measure import is_negative, is_thresholded, is_two_toned
from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.panels import clear_panels
from ocrmypdf_textsr.paper import Grey, to_grey, to_ink
from ocrmypdf_textsr.parting import part
from ocrmypdf_textsr.planning import TARGET_HEIGHT, Plan
from ocrmypdf_textsr.rules import erase_rules
from ocrmypdf_textsr.screens import descreened
from ocrmypdf_textsr.shake import steadied
from ocrmypdf_textsr.shapes import Shapes
from ocrmypdf_textsr.tempering import mix_for, tempered
from ocrmypdf_textsr.tiles import run_on_marks
from ocrmypdf_textsr.wisps import erase_wisps

_LEVELS = (0.82, 0.43)  # of the paper's; each sets some shapes apart from their ground

MAX_SIDE = 32_767
"""Tesseract refuses an image with a longer side."""

MAX_PIXELS = 160_000_000
"""The most that a page is enlarged to: an A0 sheet at 300 dpi fits."""


class _Kind(NamedTuple):
    has_greys: bool
    """As it was scanned."""
    is_bilevel: bool
    """Whether its letters are still pure black on white, as the model gets them."""
    is_familiar: bool


def capped_size(
    width: float, height: float, max_pixels: float = MAX_PIXELS, max_side: int = MAX_SIDE
) -> tuple[int, int]:
    """That size in whole pixels, shrunk in proportion if it passes a limit."""
    shrink = min(1, max_side / max(width, height), math.sqrt(max_pixels / (width * height)))
    whole = round if shrink == 1 else math.floor
    return max(1, whole(width * shrink)), max(1, whole(height * shrink))


def _cleared(grey: Grey, height: float) -> tuple[Grey, list[Headline]]:
    """The scan without what a model would mistake, and the large type that is to be put back."""
    grey, headlines, paper = grey.copy(), [], int(np.quantile(grey[::7, ::7], 0.8))
    for level in _LEVELS:
        shapes = Shapes.of(grey < int(level * paper), with_holes=True)
        headlines += lift_headlines(grey, shapes)
        erase_combs(grey, shapes, paper, height)
    clear_panels(grey, paper, height)
    return grey, headlines


def _through(
    model: Model, grey: Grey, height: float, size: tuple[int, int], for_ocr: bool, kind: _Kind
) -> Image.Image:
    ink = to_ink(grey, height)
    if model.is_gentle:
        erase_rules(ink, height)
        enlarged = Image.fromarray(run_on_marks(model, ink))
        del ink  # four bytes a pixel, just when memory peaks
        return in_bands(size, lambda band: band.of(enlarged))
    scan = to_grey(ink)
    if kind.is_bilevel:
        drawn = run_on_marks(model.for_bilevel(), ink)
    else:
        drawn = run_corrected(model, ink, grey, height)
    del ink
    if for_ocr:
        erase_wisps(drawn, scan, height, kind.has_greys)
    mix = mix_for(is_bilevel=kind.is_bilevel, is_familiar=kind.is_familiar)
    text = tempered(Image.fromarray(drawn), scan, size, mix)
    if for_ocr:
        part(text, height, size[1] / len(scan))
    return text


def restore(
    grey: Grey, plan: Plan, model: Model, size: tuple[int, int], *, for_ocr: bool = True
) -> Image.Image:
    """The text of `grey` over exactly the same area, `size` pixels large."""
    if is_negative(grey, plan.text_height or TARGET_HEIGHT):
        grey = 255 - grey
    shrink = plan.shrink if for_ocr and not model.is_gentle else plan.stretch
    height = (plan.text_height or TARGET_HEIGHT) / shrink
    if plan.grid and for_ocr:
        grey, shrink = plan.grid.old_pixels(grey), shrink / plan.stretch
    if is_turned := plan.is_sideways and for_ocr:  # the way that Tesseract will turn it
        grey, size = np.rot90(grey).copy(), size[::-1]
    has_greys, is_screened = not is_two_toned(grey), plan.is_screened and for_ocr
    if is_screened:
        grey = descreened(grey)
    if shrink > 1:
        coarse = capped_size(*np.divide(grey.shape[::-1], shrink))
        grey = np.asarray(Image.fromarray(grey).resize(coarse, Image.Resampling.LANCZOS))
    grey, headlines = _cleared(steadied(grey, height) if for_ocr else grey, height)
    is_bilevel = not has_greys and shrink <= 1 if is_screened else is_thresholded(grey)
    kind = _Kind(has_greys, is_bilevel, plan.is_familiar)
    text = _through(model, grey, height, size, for_ocr, kind)
    for headline in headlines:
        headline.draw(text, grey.shape[::-1])
    return text.transpose(Image.Transpose.ROTATE_270) if is_turned else text
