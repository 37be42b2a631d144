"""Choose among several readings of one strip, a word or a few at a time."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from ocrmypdf import BoundingBox, OcrElement

from ocrmypdf_textsr.reread.doubts import box_of, is_number
from ocrmypdf_textsr.reread.scripts import is_of_other_script, run_together
from ocrmypdf_textsr.reread.sheets import Reading
from ocrmypdf_textsr.scoring import words

_CORE = 0.2  # a word's box less this share at each end: neighbours' boxes often overlap
_LEAST_ODDS = -0.5  # three chances in eight


@dataclass(frozen=True)
class Verdict:
    """`readings` starts with the first one. Any of them, and `chosen`, may have no words."""

    readings: list[Reading]
    chosen: Reading

    @property
    def is_disputed(self) -> bool:
        """Whether the views that saw words here disagree on more than case and punctuation."""
        seen = {tuple(words(text_of(reading))) for reading in self.readings if reading}
        return len(seen) > 1 or bool(self.chosen) != bool(self.readings[0])

    @property
    def box(self) -> BoundingBox:
        return around(self.chosen or [word for reading in self.readings for word in reading])


def _space_between(word: OcrElement, following: OcrElement) -> str:
    known = getattr(word, "space_after", None)  # absent in early 17.x
    joins = run_together(word.text, following.text) if known is None else not known
    return "" if joins else " "


def text_of(reading: Reading) -> str:
    spaces = [_space_between(*pair) for pair in pairwise(reading)]
    return "".join(word.text + space for word, space in zip(reading, [*spaces, ""], strict=False))


def around(reading: Reading) -> BoundingBox:
    boxes = [box_of(word) for word in reading]
    return BoundingBox(
        min(box.left for box in boxes),
        min(box.top for box in boxes),
        max(box.right for box in boxes),
        max(box.bottom for box in boxes),
    )


def segments(readings: list[Reading]) -> Iterator[list[Reading]]:
    """Cut every reading, left to right, at the gaps that all of them share."""
    cores = sorted(
        (box.left + _CORE * box.width, box.right - _CORE * box.width, view, n)
        for view, reading in enumerate(readings)
        for n, box in enumerate(map(box_of, reading))
    )
    groups: list[list[tuple[int, int]]] = []
    reach = float("-inf")
    for left, right, view, n in cores:
        if left > reach:
            groups.append([])
        groups[-1].append((view, n))
        reach = max(reach, right)
    for group in groups:
        yield [[r[n] for v, n in sorted(group) if v == view] for view, r in enumerate(readings)]


def _confidence(reading: Reading) -> float:
    letters = sum(len(word.text) for word in reading)
    return sum((word.confidence or 0) * len(word.text) for word in reading) / letters


def _log_odds(camp: list[Reading], readings: list[Reading], familiar: Set[str]) -> float:
    """That a word of the text on which `camp` agrees is right; a logistic fit."""
    text, sure = text_of(camp[0]), max(map(_confidence, camp))
    parts = words(text)
    is_familiar = bool(parts) and all(len(w) > 2 and w.isalpha() and w in familiar for w in parts)
    return (
        1.1 * sure
        + 2.5 * sure**8
        + 1.8 * len(camp) / len(readings)
        + 0.3 * (camp[0] is readings[0])  # it had the whole line for context
        + 1.6 * is_familiar  # the page surely has it elsewhere; never true of a number
        + 1.6 * (len(camp[0]) == 1 < len(parts))  # Tesseract doubts dates and codes even when right
        + 0.6 * (len(camp) > 1 and is_number(text))
        - 2.9
    )


def judge(readings: list[Reading], familiar: Set[str]) -> Verdict:
    """Choose the likeliest of these readings, or none if all are unlikely."""
    camps: dict[tuple[str, ...], list[Reading]] = defaultdict(list)
    for reading in filter(None, readings):
        camps[tuple(words(text_of(reading)))].append(reading)
    odds = partial(_log_odds, readings=readings, familiar=familiar)
    best = max(camps.values(), key=odds, default=[])
    if not best or odds(best) <= _LEAST_ODDS:
        # The odds were fitted to Latin. Elsewhere Tesseract doubts much that is right.
        return Verdict(readings, readings[0] if is_of_other_script(text_of(readings[0])) else [])
    return Verdict(readings, max(best, key=_confidence))


def vote(readings: list[Reading], familiar: Set[str] = frozenset()) -> list[Verdict]:
    """A verdict for each stretch of the strip."""
    return [judge(segment, familiar) for segment in segments(readings)]
