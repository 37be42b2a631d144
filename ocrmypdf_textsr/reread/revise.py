"""Put the outcome of a second reading into the page's tree of paragraphs, lines and words."""

from collections.abc import Callable, Set

from ocrmypdf import Baseline, OcrClass, OcrElement
from PIL import Image

from ocrmypdf_textsr.reread.doubts import Doubt, box_of, find_doubts, is_unsure
from ocrmypdf_textsr.reread.sheets import Reading, View, read_again
from ocrmypdf_textsr.reread.vote import Verdict, around, judge, text_of, vote
from ocrmypdf_textsr.scoring import words

_MUCH_DOUBT = 0.3  # of the length of the lines; past it, a second view costs more than it mends
DOWNWARDS = -90


def _replace(line: OcrElement, old: Reading, verdicts: list[Verdict]) -> None:
    """Words in doubt lie side by side, so they follow one another in either writing direction."""
    places = [n for n, word in enumerate(line.children) if any(word is gone for gone in old)]
    ordered = verdicts[::-1] if line.direction == "rtl" else verdicts
    kept = [word for n, word in enumerate(line.children) if n not in places]
    kept[places[0] : places[0]] = [word for verdict in ordered for word in verdict.chosen]
    line.children = kept


def _add(page: OcrElement, verdicts: list[Verdict]) -> None:
    """Give recovered words a line of their own, after the nearest line above or to their left."""
    found = [word for verdict in verdicts for word in verdict.chosen]
    if not any(character.isalnum() for character in text_of(found)):
        return
    box = around(found)
    earlier = [
        (
            abs(other.bottom - box.bottom) * 3
            + max(0, other.left - box.right, box.left - other.right),
            p,
            n,
        )
        for p, paragraph in enumerate(page.children)
        for n, other in enumerate(map(box_of, paragraph.children))
        if other.bottom < box.top + box.height / 2
        or (other.top < box.top + box.height / 2 and other.left < box.left)
    ]
    if not page.children:
        page.children.append(OcrElement(OcrClass.PARAGRAPH, box))
    _, p, n = min(earlier, default=(0, 0, -1))
    paragraph = page.children[p]
    line = OcrElement(
        OcrClass.LINE, box, direction=paragraph.direction, language=paragraph.language
    )
    line.baseline = Baseline(0, -0.15 * box.height)
    ordered = verdicts[::-1] if line.direction == "rtl" else verdicts
    line.children = [word for verdict in ordered for word in verdict.chosen]
    paragraph.children.insert(n + 1, line)


def _turn(line: OcrElement, doubt: Doubt, readings: list[Reading], familiar: Set[str]) -> Verdict:
    """Let a sideways line run downwards if it reads better that way."""
    verdict = judge([doubt.words, *readings], familiar)
    if not verdict.chosen and len(doubt.words) > 1:  # faint text is likelier than so much junk
        return Verdict(verdict.readings, doubt.words)
    if verdict.chosen is not doubt.words:
        line.children, line.textangle = verdict.chosen, DOWNWARDS
    return verdict


def revise(
    page: OcrElement,
    image: Image.Image,
    gentle: Image.Image,
    read: Callable[[Image.Image], OcrElement],
) -> list[Verdict]:
    """Improve `page`, the reading of `image`, with the help of a plainly interpolated twin."""
    doubts = find_doubts(page, image)
    views = [View(Image.blend(image, gentle, 0.4), 1.15)]
    length = sum(box_of(line).width for line in page.lines)
    if sum(doubt.right - doubt.left for doubt in doubts) < _MUCH_DOUBT * length:
        views.append(View(image, 0.88))
    familiar = set(words(text_of([word for word in page.words if not is_unsure(word)])))
    everything = []
    for doubt, readings in zip(doubts, read_again(doubts, views, read), strict=True):
        if doubt.line and doubt.downwards:
            everything.append(_turn(doubt.line, doubt, readings, familiar))
            continue
        verdicts = vote([doubt.words, *readings], familiar)
        if doubt.line:
            _replace(doubt.line, doubt.words, verdicts)
        else:
            _add(page, verdicts)
        everything += verdicts
    for paragraph in page.children:
        paragraph.children = [line for line in paragraph.children if line.children]
    page.children = [paragraph for paragraph in page.children if paragraph.children]
    return everything


def page_text(page: OcrElement) -> str:
    """As Tesseract lays out a sidecar: a blank line between paragraphs."""
    return "\n".join(
        "".join(text_of(line.children) + "\n" for line in paragraph.children)
        for paragraph in page.children
    )
