"""What the letters of a reading tell about how far Tesseract's words can be trusted."""

import re

_KANA = r"\u3041-\u30ff"
_SOUTHEASTERN = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_UNSPACED = re.compile(rf"[{_KANA}{_SOUTHEASTERN}\u3001-\u3040\u3400-\u9fff\uff01-\uff9f]{{2}}")
_STRAYING = re.compile(f"[{_KANA}{_SOUTHEASTERN}]")
_MOST_STRAYING = 0.1  # of a page's characters
_OTHER_LETTER = re.compile(r"[^\W\d\0-\u052f\u1e00-\u1fff]")


def run_together(word: str, following: str) -> bool:
    """Whether their script puts no space between them."""
    return bool(_UNSPACED.fullmatch(word[-1:] + following[:1]))


def is_of_other_script(text: str) -> bool:
    """Than Latin, Greek and Cyrillic."""
    return bool(_OTHER_LETTER.search(text))


def can_be_reread(text: str) -> bool:
    """Not where words' boxes stray from their ink, as a strip then repeats its neighbours."""
    return len(_STRAYING.findall(text)) <= _MOST_STRAYING * len(text)
