"""Cut a batch's words out as the lines that Tesseract's recogniser would be given."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.data.patches import Patch
from training.data.sheet import Word
from training.recogniser import Recogniser

_ROW_WIDTH = 420
_MOST_ROWS = 18
_GAP = 10
_BLOCK = 12
_UNTAMED = 0.95  # the share of blocks whose gradient is left as it is
_OUTSIDE = -10.0
_UNREADABLE = 1.0  # loss for each character at which even the target is no lesson


@dataclass
class _Row:
    """Runs of words from any patches, side by side. A column is (x, top, bottom)."""

    columns: list[tuple[float, float, float]] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)


def targets(patches: list[Patch]) -> Tensor:
    return torch.from_numpy(np.stack([patch.target for patch in patches]))[:, None]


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


def _pack(rng: np.random.Generator, patches: list[Patch], recogniser: Recogniser) -> list[_Row]:
    """Frame each run as Tesseract frames a line, and pack the runs into rows of one width."""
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
            if len(xs) + _GAP > _ROW_WIDTH:
                continue
            row = next((r for r in rows if len(r.columns) + _GAP + len(xs) <= _ROW_WIDTH), None)
            if row is None:
                rows.append(row := _Row())
            row.columns += [(_OUTSIDE, 0, 0)] * (_GAP if row.columns else 2)
            row.columns += [(x, above + top, above + bottom) for x in xs]
            row.labels += recogniser.encode((" " if row.labels else "") + run.text) or []
    return sorted(rows, key=lambda row: -len(row.columns))[:_MOST_ROWS]


def _tame(gradient: Tensor) -> Tensor:
    """Cap the pull of each letter-sized block: left alone, a few blocks drown all the others."""
    blocks: Tensor = gradient.unflatten(3, (-1, _BLOCK))
    norms: Tensor = blocks.square().sum((2, 4), keepdim=True).sqrt() + 1e-12
    return (blocks * (norms.quantile(_UNTAMED) / norms).clamp(max=1)).flatten(3)


class Lines:
    """One random framing of a batch's words. It is false if none of them has a label."""

    def __init__(
        self, rng: np.random.Generator, recogniser: Recogniser, patches: list[Patch], target: Tensor
    ) -> None:
        self._recogniser, rows = recogniser, _pack(rng, patches, recogniser)
        columns = np.tile(np.array([_OUTSIDE, 0, 0], np.float32), (len(rows), _ROW_WIDTH, 1))
        for padded, row in zip(columns, rows, strict=True):
            padded[: len(row.columns)] = row.columns
        x, top, bottom = torch.from_numpy(columns).to(target)[:, None].unbind(-1)
        down = ((torch.arange(recogniser.height).to(target) + 0.5) / recogniser.height)[:, None]
        y = top + down * (bottom - top)
        count, _, height, width = target.shape
        self._grid = torch.stack([x.expand_as(y) / width, y / (count * height)], -1) * 2 - 1
        self.patch_numbers = torch.where(x > _OUTSIDE, (top + bottom) / 2 // height, -1).flatten()
        """Where each column is from; -1 between words."""
        self._labels, self._lengths, self._frames = (
            torch.tensor(numbers, device=target.device)
            for numbers in (
                [label for row in rows for label in row.labels],
                [len(row.labels) for row in rows],
                [min(len(row.columns) + 5, _ROW_WIDTH) // 3 for row in rows],
            )
        )
        self._sharpening = rng.uniform(0.2, 0.5)  # Leptonica's `pixScale` sharpens what it scales

    def __bool__(self) -> bool:
        return bool(len(self._lengths))

    def cut(self, ink: Tensor) -> Tensor:
        """From (patch, 1, y, x) ink within 0..1 to (line, 1, y, x), not yet clipped."""
        stacked, grid = ink.reshape(1, 1, -1, ink.shape[3]), self._grid.flatten(0, 1)[None]
        lines = functional.grid_sample(stacked, grid, align_corners=False)
        lines = lines.view(len(self._grid), 1, -1, _ROW_WIDTH)
        return lines + self._sharpening * (lines - functional.avg_pool2d(lines, 5, 1, 2))

    def read(self, lines: Tensor) -> tuple[Tensor, Tensor]:
        """The recogniser's inner state and its log-probabilities."""
        if lines.requires_grad:
            lines.register_hook(_tame)
        state, log_probs = self._recogniser(lines)
        return state, log_probs

    def ctc(self, log_probs: Tensor) -> Tensor:
        """Each line's loss."""
        sizes, blank = (self._frames, self._lengths), self._recogniser.blank
        return functional.ctc_loss(log_probs, self._labels, *sizes, blank, "none", True)

    def weights(self, on_target: Tensor) -> Tensor:
        """What makes the lines' losses a mean for each character, less the unreadable lines."""
        return (self.ctc(on_target) < _UNREADABLE * self._lengths) / self._lengths.sum()
