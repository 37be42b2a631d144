"""Choose among several readings of one strip, a word or a few at a time."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass

from ocrmypdf import BoundingBox

from ocrmypdf_textsr.reread.doubts import box_of
from ocrmypdf_textsr.reread.sheets import Reading
from ocrmypdf_textsr.scoring import words

_CORE = 0.2  # a word's box less this share at each end: neighbours' boxes often overlap
_SHARPNESS = 6  # one sure view counts for more than two unsure ones
_SILENCE = 0.3  # the confidence of a view that sees no word there
_JUNK = 0.65  # the least support on which a word stays if only one view reads it so
_RECOVERED = 0.8  # the least on which a word that the first reading missed is added
_FAMILIAR = 0.25  # added for a word that the page surely has elsewhere; never for a number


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


def _confidence(reading: Reading) -> float:
    if not reading:
        return _SILENCE
    letters = sum(len(word.text) for word in reading)
    return sum((word.confidence or 0) * len(word.text) for word in reading) / letters


def _choose(readings: list[Reading], familiar: Set[str]) -> Reading:
    camps: dict[tuple[str, ...], list[Reading]] = defaultdict(list)
    for reading in readings:
        camps[tuple(words(text_of(reading)))].append(reading)

    def support(text: tuple[str, ...]) -> float:
        known = bool(text) and all(len(w) > 2 and w.isalpha() and w in familiar for w in text)
        votes = sum(_confidence(reading) ** _SHARPNESS for reading in camps[text])
        return float(votes ** (1 / _SHARPNESS)) + _FAMILIAR * known

    best = max(camps, key=support)
    least = _JUNK * (len(camps[best]) == 1) if readings[0] else _RECOVERED
    return max(camps[best], key=_confidence) if support(best) >= least else []


def vote(readings: list[Reading], familiar: Set[str] = frozenset()) -> list[Verdict]:
    """The best-supported words: each view adds more to its text the surer Tesseract is of it."""
    return [Verdict(segment, _choose(segment, familiar)) for segment in segments(readings)]
