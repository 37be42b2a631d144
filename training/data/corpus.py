"""Words to render: prose, dictionary words, and amounts and codes that no context can predict."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import lxml.html
import numpy as np
from numpy.typing import NDArray

from training.tessdata import word_list

_HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
_FORTUNES = Path("/usr/share/games/fortunes")
_WORD_COUNTS = Path("/usr/share/onboard/models")


@dataclass(frozen=True)
class Language:
    """Where a language's prose comes from and what it needs of a font."""

    script: str
    letters: str
    handbook: str | None = None
    fortunes: tuple[str, ...] = ()
    digits: str = string.digits
    counted: str | None = None  # whose word counts give it a vocabulary wider than its prose


_ENGLISH = "cookie definitions education law literature medicine people politics science work"
_GERMAN = ("de/zitate", "de/anekdoten", "de/wusstensie", "de/hauptgericht")
LANGUAGES = {
    "eng": Language("european", "a", "en-US", tuple(_ENGLISH.split()), counted="en_US"),
    "fra": Language("european", "éçœ", "fr-FR", counted="fr_FR"),
    "deu": Language("european", "äß", "de-DE", _GERMAN, counted="de_DE"),
    "spa": Language("european", "ñá", "es-ES", counted="es_ES"),
    "pol": Language("european", "łęż", "pl-PL", counted="pl_PL"),
    "rus": Language("european", "жя", "ru-RU", counted="ru_RU"),
    "grc": Language("greek", "ἀῶ"),
    "frk": Language("blackletter", "a", None, _GERMAN),
    "fas": Language("arabic", "پی", "fa-IR", digits="۰۱۲۳۴۵۶۷۸۹"),
    "ara": Language("arabic", "عي", "ar-MA"),
    "hin": Language("devanagari", "क", digits="०१२३४५६७८९"),
    "san": Language("devanagari", "क", digits="०१२३४५६७८९"),
    "chi_sim": Language("han", "的", "zh-CN", ("tang300", "song100")),
}
LATIN = ("eng", "fra", "deu", "spa")
"""Languages that can be set in one another's letters."""

# 9 stands for a digit, A for a capital and a for a small letter.
_PATTERNS = (
    "9 9 99 99 99 999 999 9999 9999 99999 9.9 9.99 99.9 99.99 999.99 9,999 99,999 9,999.99 99,99 "
    "9.999,99 $9.99 $999 $9,999 €99 £99 (99) (9.9) (9,999) -9.9 9.9% 99% 99/99/99 99/99/9999 "
    "99.99.9999 9999-99-99 99:99 999-999-9999 (999) 99. 9) [99] #999 A. A. AA AAA AAAA (AAA) "
    "AA-9999 A9A9 9A 99a AAA999 aaaa Aaaaa aaa@aaaa.aaa A.A. & - — / N/A"
).split()
_SYMBOLS = {"9": string.digits, "A": string.ascii_uppercase, "a": string.ascii_lowercase}


@cache
def _paragraphs(edition: str) -> list[str]:
    pages = sorted((_HANDBOOK / edition).glob("*.html"))
    if not pages:
        raise SystemExit("The Debian handbook is missing: install training/packages.txt")
    return [
        " ".join(paragraph.text_content().split())
        for page in pages
        for paragraph in lxml.html.parse(page).getroot().find_class("para")
    ]


@cache
def _prose(code: str) -> list[str]:
    language = LANGUAGES[code]
    texts = [(_FORTUNES / name).read_text(encoding="utf-8") for name in language.fortunes]
    if language.handbook:
        untranslated = set() if code == "eng" else set(_paragraphs("en-US"))
        texts += [text for text in _paragraphs(language.handbook) if text not in untranslated]
    text = re.sub(r"\x1b\[[\d;]*m|^%$|[_*`^~\\|<>]", " ", "\n".join(texts), flags=re.MULTILINE)
    if code == "frk":
        text = re.sub(r"s(?=\w)", "ſ", text)
    if language.script == "arabic":
        text = re.sub(r"\S*[A-Za-z]\S*", "", text)
    words: list[str] = re.findall(r"\S{1,4}" if language.script == "han" else r"\S+", text)
    return [word for word in words if len(word) < 18]


_dictionary = cache(word_list)


@cache
def _counted(name: str) -> tuple[list[str], NDArray[np.int64]]:
    """A language's commoner words, and the running sum of their counts."""
    if not (path := _WORD_COUNTS / f"{name}.lm").exists():
        raise SystemExit("Onboard's word counts are missing: install training/packages.txt")
    rows = re.findall(r"^(\d+) ([^\s<]{1,17})$", path.read_text(encoding="utf-8"), re.MULTILINE)
    return [word for _, word in rows], np.cumsum([int(uses) for uses, _ in rows])


def _running(rng: np.random.Generator, code: str) -> Iterator[str]:
    """Prose from a random place on, or words drawn as often as they are used."""
    if (name := LANGUAGES[code].counted) and rng.random() < 0.6:
        common, sums = _counted(name)
        while True:
            word = common[sums.searchsorted(rng.integers(sums[-1]), "right")]
            yield _punctuated(rng, word.capitalize() if rng.random() < 0.04 else word)
    prose = _prose(code)
    for position in count(int(rng.integers(1 << 30))):
        yield prose[position % len(prose)]


def _punctuated(rng: np.random.Generator, word: str) -> str:
    return word + (",,,,..;:-"[rng.integers(9)] if rng.random() < 0.13 else "")


def random_code(rng: np.random.Generator) -> str:
    """An amount, date or reference whose every character is independent."""
    pattern = _PATTERNS[rng.integers(len(_PATTERNS))]
    return "".join(rng.choice(list(_SYMBOLS.get(symbol, symbol))) for symbol in pattern)


def words(rng: np.random.Generator, code: str, code_share: float) -> Iterator[str]:
    """Endless running text, in which `code_share` of the words are random codes."""
    running, dictionary = _running(rng, code), _dictionary(code)
    dictionary_share = rng.choice([0.03, 0.08, 0.4]) if _prose(code) else 1.0
    own_digits = LANGUAGES[code].digits if rng.random() < 0.7 else string.digits
    digits = str.maketrans(string.digits, own_digits)
    apostrophe = "'’"[rng.integers(2)]
    while True:
        if rng.random() < code_share:
            yield random_code(rng).translate(digits)
        elif rng.random() < dictionary_share:
            word = dictionary[rng.integers(len(dictionary))]
            yield _punctuated(rng, word.lower() if word.isupper() and rng.random() < 0.85 else word)
        else:
            yield next(running).replace("'", apostrophe)
