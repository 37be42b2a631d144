"""Frame a batch's words as the lines that Tesseract's recogniser would be given."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.data.patches import Patch
from training.data.sheet import Word
from training.recogniser import Recogniser

OUTSIDE = -10.0
"""The x of a column that shows blank paper."""

_ROW_WIDTH = 420
_ROWS_OF_A_PATCH = 5
_OPEN_ROWS = 24
_GAP = 10


class Framing(NamedTuple):
    """Rows of words. Each column is an x, a top and a bottom in the patches, stacked downwards."""

    columns: Tensor
    labels: Tensor
    lengths: Tensor
    frames: Tensor
    sharpening: float


@dataclass
class _Row:
    """Runs of words from any patches, side by side."""

    columns: Tensor = field(default_factory=lambda: torch.full((_ROW_WIDTH, 3), OUTSIDE))
    used: int = 0
    labels: list[int] = field(default_factory=list)


def _runs(line: list[Word], recogniser: Recogniser) -> Iterator[Word]:
    """Join neighbouring words, breaking at wide gaps and at words with no usable label."""
    run = None
    for word in line:
        height = word.bottom - word.top
        usable = bool(recogniser.encode(word.text))
        if run and (
            not usable
            or word.left - run.right > height
            or (word.right - run.left) / height > 0.9 * _ROW_WIDTH / recogniser.height
        ):
            yield run
            run = None
        if usable and run:
            space = " " if word.left - run.right > 0.05 * height else ""
            top, bottom = min(run.top, word.top), max(run.bottom, word.bottom)
            run = Word(run.text + space + word.text, run.left, top, word.right, bottom)
        elif usable:
            run = word
    if run:
        yield run


def frame(rng: np.random.Generator, patches: list[Patch], recogniser: Recogniser) -> Framing | None:
    """Box each run as Tesseract boxes a line, and pack them. None if no word has a label."""
    rows: list[_Row] = []
    for n, patch in enumerate(patches):
        above = n * len(patch.target)
        for run in (run for line in patch.lines for run in _runs(line, recogniser)):
            height = run.bottom - run.top
            # Tesseract pads a line by four pixels, and skew or a speck makes its box taller.
            over, under = (rng.uniform(0.06, 0.17, 2) + rng.exponential(0.03, 2)) * height
            top, bottom = run.top - over, run.bottom + under
            step = (bottom - top) / recogniser.height
            xs = np.arange(run.left - 0.07 * height, run.right + 0.07 * height, step)
            if (room := _ROW_WIDTH - _GAP - len(xs)) < 0:
                continue
            row = next((row for row in rows[-_OPEN_ROWS:] if row.used <= room), None)
            if row is None:
                rows.append(row := _Row())
            row.used += (_GAP if row.used else 2) + len(xs)
            place = row.columns.numpy()[row.used - len(xs) : row.used]
            place[:, 0], place[:, 1:] = xs, (above + top, above + bottom)
            row.labels += recogniser.encode((" " if row.labels else "") + run.text) or []
    rows = sorted(rows, key=lambda row: -row.used)[: round(_ROWS_OF_A_PATCH * len(patches))]
    if not rows:
        return None
    return Framing(
        torch.stack([row.columns for row in rows]),
        torch.tensor([label for row in rows for label in row.labels]),
        torch.tensor([len(row.labels) for row in rows]),
        torch.tensor([min(row.used + 5, _ROW_WIDTH) // 3 for row in rows]),
        rng.uniform(0.2, 0.5),  # Leptonica's `pixScale` sharpens what it scales
    )
