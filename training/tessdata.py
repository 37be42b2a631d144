"""Find and unpack Tesseract's language files."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _run(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@contextmanager
def unpacked(language: str) -> Iterator[Path]:
    """A folder holding the parts of a language file, as `part.lstm` and so on."""
    heading, *installed = _run("tesseract", "--list-langs").splitlines()
    if language not in installed:
        raise SystemExit(f"Tesseract has no '{language}' data: install training/packages.txt")
    source = Path(re.findall(r'"(.*)"', heading)[0], f"{language}.traineddata")
    with tempfile.TemporaryDirectory() as folder:
        _run("combine_tessdata", "-u", source, f"{folder}/part.")
        yield Path(folder)


def word_list(language: str) -> list[str]:
    """The words of Tesseract's dictionary."""
    with unpacked(language) as folder:
        listing = folder / "words"
        parts = folder / "part.lstm-unicharset", folder / "part.lstm-word-dawg"
        _run("dawg2wordlist", *parts, listing)
        return listing.read_text(encoding="utf-8").split()
