"""Stack strips from every view of a page on a sheet, so that one Tesseract call reads them all."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ocrmypdf import OcrElement
from PIL import Image

from ocrmypdf_textsr.reread.doubts import Doubt, box_of
from ocrmypdf_textsr.restore import MAX_SIDE

_GAP = 16

Reading = list[OcrElement]
"""The words of one strip in reading order, with their boxes on the page."""


@dataclass(frozen=True)
class View:
    """An image of the page, whose strips are widened by `stretch` to be read."""

    image: Image.Image
    stretch: float = 1

    def strip(self, doubt: Doubt) -> Image.Image:
        width = min(round((doubt.right - doubt.left) * self.stretch), MAX_SIDE - 2 * _GAP)
        step = 1 / self.stretch
        across = (step, 0, doubt.left, doubt.slope * step, 1, doubt.top)
        return self.image.transform(
            (width, round(doubt.height)),
            Image.Transform.AFFINE,
            (0, -1, doubt.top, step, 0, doubt.left) if doubt.downwards else across,
            Image.Resampling.BILINEAR,
            fillcolor=255,
        )


def _sheets(strips: list[Image.Image]) -> Iterator[tuple[Image.Image, list[int]]]:
    """Each sheet that Tesseract can take, with the tops of its strips."""
    while strips:
        tops = [_GAP]
        for strip in strips:
            if tops[-1] + strip.height + _GAP > MAX_SIDE:
                break
            tops.append(tops[-1] + strip.height + _GAP)
        placed, strips = strips[: len(tops) - 1], strips[len(tops) - 1 :]
        sheet = Image.new("L", (max(s.width for s in placed) + 2 * _GAP, tops.pop()), 255)
        for strip, top in zip(placed, tops, strict=True):
            sheet.paste(strip, (_GAP, top))
        yield sheet, tops


def read_again(
    doubts: list[Doubt], views: list[View], read: Callable[[Image.Image], OcrElement]
) -> list[list[Reading]]:
    """For each doubt, what each view of it says."""
    pairs = [(doubt, view) for view in views for doubt in doubts]
    readings: list[Reading] = []
    for sheet, tops in _sheets([view.strip(doubt) for doubt, view in pairs]):
        first = len(readings)
        readings += [[] for _ in tops]
        for word in read(sheet).words:
            box = box_of(word)
            n = first + max(0, bisect(tops, (box.top + box.bottom + _GAP) / 2) - 1)
            doubt, view = pairs[n]
            left, right = (doubt.left + (x - _GAP) / view.stretch for x in (box.left, box.right))
            readings[n].append(replace(word, bbox=doubt.box(left, right)))
    return [readings[n :: len(doubts)] for n in range(len(doubts))]
