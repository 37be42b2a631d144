"""A sheet: sharp print with the place and text of each word. Rendered and scanned alike."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from ocrmypdf_textsr.paper import Grey


class Word(NamedTuple):
    """`top` and `bottom` are the line's ascender and descender. Unknown text is empty."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Sheet:
    """Lines run top to bottom, and their words left to right whatever the script."""

    pixels: Grey
    lines: list[list[Word]]
    x_height: float

    @property
    def text(self) -> str:
        return "\n".join(" ".join(word.text for word in line) for line in self.lines)

    def save(self, path: Path) -> None:
        """Write `path`, a JSON file, last: a sheet that has one is complete."""
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(self.pixels).save(path.with_suffix(".png"), compress_level=1)
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps({"lines": self.lines, "x_height": self.x_height}))
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        record = json.loads(path.read_text())
        lines = [[Word(*word) for word in line] for line in record["lines"]]
        return cls(np.asarray(Image.open(path.with_suffix(".png"))), lines, record["x_height"])
