"""Error rates of a reading against a transcription."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Self

from rapidfuzz.distance import Levenshtein

_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-¬\u00ad]\s*\n\s*")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")


def words(text: str) -> list[str]:
    """Case-folded words without punctuation. Each Chinese character counts as a word."""
    text = _BROKEN_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())
    separators = {ord(c): " " for c in set(text) if unicodedata.category(c)[0] not in "LMN"}
    return _IDEOGRAPH.sub(r" \g<0> ", text.translate(separators)).split()


@dataclass(frozen=True)
class Rate:
    wrong: int = 0
    total: int = 0

    @property
    def percent(self) -> float:
        return 100 * self.wrong / max(1, self.total)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.wrong + other.wrong, self.total + other.total)


def _unmatched(truth: list[str], read: list[str]) -> Rate:
    matched = (Counter(truth) & Counter(read)).total()
    return Rate(len(truth) + len(read) - 2 * matched, len(truth) + len(read))


def errors(truth: str, read: str) -> dict[str, Rate]:
    """Word and number error are 1 - F1 and ignore order. Character error is edit distance."""
    wanted, got = words(truth), words(read)
    numbers = ([word for word in side if re.search(r"\d", word)] for side in (wanted, got))
    return {
        "word": _unmatched(wanted, got),
        "character": Rate(
            Levenshtein.distance(" ".join(wanted), " ".join(got)), len(" ".join(wanted))
        ),
        "number": _unmatched(*numbers),
    }
