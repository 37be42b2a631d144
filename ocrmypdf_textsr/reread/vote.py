"""Choose among several readings of one strip, a word or a few at a time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ocrmypdf import BoundingBox

from ocrmypdf_textsr.reread.doubts import box_of
from ocrmypdf_textsr.reread.sheets import Reading
from ocrmypdf_textsr.scoring import words

_CORE = 0.2  # a word's box less this share at each end: neighbours' boxes often overlap
_SHARPNESS = 3
_SILENCE = 0.03  # the weight of a view that sees no word there
_JUNK = 0.06  # the least support on which a word that was read stays
_RECOVERED = 0.7  # the least on which a word that was not is added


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


def text_of(reading: Reading) -> str:
    return " ".join(word.text for word in reading)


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


def _weight(reading: Reading) -> float:
    if not reading:
        return _SILENCE
    letters = sum(len(word.text) for word in reading)
    confidence = sum((word.confidence or 0) * len(word.text) for word in reading) / letters
    return float(confidence**_SHARPNESS)


def _choose(readings: list[Reading]) -> Reading:
    camps: dict[tuple[str, ...], list[Reading]] = defaultdict(list)
    for reading in readings:
        camps[tuple(words(text_of(reading)))].append(reading)
    camp = max(camps.values(), key=lambda camp: sum(map(_weight, camp)))
    support = sum(map(_weight, camp))
    if not readings[0] and support < _RECOVERED:
        return []
    if len(camp) == 1 and support < _JUNK:
        return []
    return max(camp, key=_weight)


def vote(readings: list[Reading]) -> list[Verdict]:
    """The best-supported words: each view adds more to its text the surer Tesseract is of it."""
    return [Verdict(segment, _choose(segment)) for segment in segments(readings)]
