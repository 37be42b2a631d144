"""Put the outcome of a second reading into the page's tree of paragraphs, lines and words."""

from collections.abc import Callable

from ocrmypdf import Baseline, BoundingBox, OcrClass, OcrElement
from PIL import Image

from ocrmypdf_textsr.reread.doubts import Doubt, box_of, find_doubts, is_unsure
from ocrmypdf_textsr.reread.sheets import Reading, View, read_again
from ocrmypdf_textsr.reread.vote import Verdict, around, judge, text_of, vote
from ocrmypdf_textsr.scoring import words

_MUCH_DOUBT = 0.3  # of the length of the lines; past it, a second view costs more than it mends
_LEAST_ROWS = 0.25  # of the marks along a sideways line; if so many read upright, it is a column
DOWNWARDS = -90


def _replace(line: OcrElement, old: Reading, verdicts: list[Verdict]) -> None:
    """Words in doubt lie side by side, so they follow one another in either writing direction."""
    places = [n for n, word in enumerate(line.children) if any(word is gone for gone in old)]
    ordered = verdicts[::-1] if line.direction == "rtl" else verdicts
    kept = [word for n, word in enumerate(line.children) if n not in places]
    new = [word for verdict in ordered for word in verdict.chosen]
    if new and hasattr(last := line.children[places[-1]], "space_after"):
        new[-1].space_after = last.space_after  # on a sheet, nothing followed it
    kept[places[0] : places[0]] = new
    line.children = kept


def _precedes(other: BoundingBox, box: BoundingBox) -> bool:
    middle = box.top + box.height / 2
    return other.bottom < middle or (other.top < middle and other.left < box.left)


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
        for n, line in enumerate(paragraph.children)
        if line.children and _precedes(other := box_of(line), box)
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


def _holds(line: OcrElement, doubt: Doubt) -> bool:
    box, strip = box_of(line), doubt.box(doubt.left, doubt.right)
    x, y = (strip.left + strip.right) / 2, (strip.top + strip.bottom) / 2
    return box.left <= x <= box.right and box.top <= y <= box.bottom


def _is_column(across: list[Verdict]) -> bool:
    """Whether enough of the marks along a sideways line read as upright rows."""
    return sum(bool(row.chosen) for row in across) >= max(2, _LEAST_ROWS * len(across))


def _turn(line: OcrElement, verdict: Verdict) -> Verdict:
    """Let a sideways line run downwards if it reads better that way."""
    if not verdict.chosen and len(line.children) > 1:  # faint text is likelier than so much junk
        return Verdict(verdict.readings, line.children)
    if verdict.chosen is not line.children:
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
    familiar = {part for word in page.words if not is_unsure(word) for part in words(word.text)}
    read_twice = list(zip(doubts, read_again(doubts, views, read), strict=True))
    unread = [(d, vote([[], *readings], familiar)) for d, readings in read_twice if not d.line]
    everything = []
    for doubt, readings in read_twice:
        if (line := doubt.line) and doubt.downwards:
            across = [row for d, rows in unread if _holds(line, d) for row in rows]
            verdict = judge([doubt.words, *readings], familiar)
            if not verdict.chosen and _is_column(across):
                line.children = []
            else:
                unread = [(d, rows) for d, rows in unread if not _holds(line, d)]
                everything.append(_turn(line, verdict))
        elif line:
            everything += (verdicts := vote([doubt.words, *readings], familiar))
            _replace(line, doubt.words, verdicts)
    for _, verdicts in sorted(unread, key=lambda found: found[0].top):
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
