"""What the names of Tesseract's language and script files tell about a page's letters."""

import re
from collections.abc import Iterable
from enum import Flag, auto
from functools import reduce
from operator import or_


class Trait(Flag):
    INTRICATE = auto()
    """Its letters have finer detail than an alphabet's."""
    HANGING = auto()
    """They hang from a line, and Tesseract does not part them itself, as it does Devanagari."""
    UNFAMILIAR = auto()
    """The networks saw few or none of them in training."""
    STACKED = auto()
    """Marks stand above and below them, in rows that Tesseract may take for lines of their own."""
    VERTICAL = auto()
    """They are written from top to bottom."""


# All of these are unfamiliar. So is Armenian, but its bilevel scans read worse if treated so.
_NAMES = {
    Trait.INTRICATE: "chi hans hant jpn japanese kor hangul",
    Trait.INTRICATE | Trait.HANGING: "bod dzo tibetan",
    Trait.INTRICATE | Trait.STACKED: "khm khmer lao mya myanmar tha thai",
    Trait.VERTICAL: "vert",
    Trait.HANGING: "asm ben bengali pan gurmukhi",
    Trait.STACKED: "kan kannada sin sinhala",
    Trait(0): """
        amh tir ethiopic chr cherokee div thaana guj gujarati heb yid hebrew hin mar nep san
        devanagari iku canadian kat georgian mal malayalam ori oriya syr syriac tam tamil
        tel telugu vie vietnamese""",
}
_TRAITS = {
    name: traits | Trait.UNFAMILIAR for traits, names in _NAMES.items() for name in names.split()
}


def traits_of(languages: Iterable[str]) -> Trait:
    """All that any of them has. Each word of a name counts, as in `script/HanT_vert`."""
    words = re.findall("[a-z]+", " ".join(languages).lower())
    return reduce(or_, (_TRAITS[word] for word in words if word in _TRAITS), Trait(0))
