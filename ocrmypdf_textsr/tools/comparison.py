"""`textsr compare`: read a document with and without the plugin, and find what changed."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from ocrmypdf import BoundingBox, OcrElement
from PIL import Image, PngImagePlugin

from ocrmypdf_textsr.reread.doubts import box_of
from ocrmypdf_textsr.reread.vote import around, segments, text_of
from ocrmypdf_textsr.scoring import words
from ocrmypdf_textsr.tools.files import UsageError

Share = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the page."""


@dataclass(frozen=True)
class ReadPage:
    """The boxes of `tree` are shares of the page, so that two readings can be laid side by side."""

    image: Path
    tree: OcrElement
    text: str

    @property
    def confidence(self) -> float:
        return 100 * mean([word.confidence or 0 for word in self.tree.words] or [0])

    def crops(self, boxes: list[BoundingBox]) -> list[Image.Image]:
        with PngImagePlugin.PngImageFile(self.image) as image:
            x, y = image.size
            areas = ((b.left * x, b.top * y, b.right * x + 1, b.bottom * y + 1) for b in boxes)
            grey = image.convert("L")
        return [
            grey.transform(_whole(area), Image.Transform.EXTENT, area, fillcolor=255)
            for area in areas
        ]


def _whole(area: Share) -> tuple[int, int]:
    return round(area[2] - area[0]), round(area[3] - area[1])


@dataclass(frozen=True)
class Change:
    before: str
    after: str
    box: BoundingBox


def read_document(source: Path, folder: Path, options: list[str]) -> dict[int, ReadPage]:
    """Run the real command, and collect its pages by number."""
    folder.mkdir()
    fixed = ["--plugin", "ocrmypdf_textsr.tools.recorder", "--force-ocr", "--output-type", "pdf"]
    fixed += ["-O0", "--invalidate-digital-signatures"]  # the output is thrown away
    command: list[str | Path] = [
        sys.executable,
        "-m",
        "ocrmypdf",
        *options,
        *fixed,
        "--",
        source,
        folder / "out.pdf",
    ]
    done = subprocess.run(command, stderr=None if sys.stderr.isatty() else subprocess.PIPE)
    if done.returncode:
        said = " ".join((done.stderr or b"").decode(errors="replace").split())
        raise UsageError(f"ocrmypdf failed on {source}: {said[-500:]}")
    pages = {}
    for path in folder.glob("*.pickle"):
        tree, text = pickle.loads(path.read_bytes())
        width, height = box_of(tree).width, box_of(tree).height
        for element in (*tree.lines, *tree.words):
            b = box_of(element)
            element.bbox = BoundingBox(
                b.left / width, b.top / height, b.right / width, b.bottom / height
            )
        pages[int(path.stem)] = ReadPage(path.with_suffix(".png"), tree, text)
    return dict(sorted(pages.items()))


def _holds(line: BoundingBox, word: BoundingBox) -> bool:
    across = line.left < word.right and word.left < line.right
    return across and line.top <= (word.top + word.bottom) / 2 <= line.bottom


def changes(before: OcrElement, after: OcrElement) -> Iterator[Change]:
    """The places where the words differ by more than case and punctuation."""
    remaining = before.words
    rows = []
    for line in after.lines:
        rows.append([[w for w in remaining if _holds(box_of(line), box_of(w))], line.children])
        remaining = [w for w in remaining if not _holds(box_of(line), box_of(w))]
    for row in rows + [[[word], []] for word in remaining]:
        for old, new in segments(row):
            if words(text_of(old)) != words(text_of(new)):
                yield Change(text_of(old), text_of(new), around(new or old))


def read_text(path: Path) -> str:
    """A transcription in UTF-8 or, as Windows saves 'Unicode', UTF-16."""
    data = path.read_bytes()
    try:
        return data.decode("utf-16" if data[:2] in {b"\xff\xfe", b"\xfe\xff"} else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text") from error
