"""How badly Tesseract's recogniser reads a batch of enlarged patches."""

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
_MOST_ROWS = 10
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


def _favour_near_misses(log_probs: Tensor, weights: Tensor) -> None:
    """Weigh each frame's gradient by the root of the chance that it is read right.

    Plain CTC pays most where a letter is lost anyway. A model too simple to tell such letters from
    others lowers it by making the recogniser unsure of all. `weights` multiply each line's loss.
    """
    chances = log_probs.detach().exp()

    def weigh(gradient: Tensor) -> Tensor:
        wanted = chances - gradient / weights.clamp(min=1e-9)[:, None]  # CTC's own alignment
        return gradient * (chances * wanted).sum(-1, keepdim=True).clamp(0, 1) ** 0.5

    log_probs.register_hook(weigh)


def _upper_peaks(middle: Tensor, owners: Tensor) -> Tensor:
    """For each column, about the upper quartile of the peaks in the columns of its patch."""
    chosen = (middle == functional.max_pool1d(middle, 3, 1, 1)).flatten() * owners
    rising = torch.diff(middle, prepend=middle[:, :1]).flatten() > 0
    chosen, values = chosen * rising, middle.flatten()
    mean = chosen @ values / chosen.sum(1).clamp(min=1)
    chosen = chosen * (values >= mean[:, None] - 1e-4)
    return (chosen @ values / chosen.sum(1).clamp(min=1) @ owners).view_as(middle)


def _stretched(lines: Tensor, owners: Tensor) -> Tensor:
    """Tesseract takes black and white from the middle row of a line, so pale ink hides nothing."""
    middle = lines[:, 0, lines.shape[2] // 2]
    black, white = _upper_peaks(middle, owners), -_upper_peaks(-middle, owners)
    return (lines - white[:, None, None]) / (black - white).clamp(min=0.3)[:, None, None]


def reading_loss(
    rng: np.random.Generator,
    recogniser: Recogniser,
    patches: list[Patch],
    enlarged: Tensor,
    near_misses: bool = False,
) -> Tensor:
    """The CTC loss for each character."""
    rows = _pack(rng, patches, recogniser)
    if not rows:
        return enlarged.new_zeros(())
    target = targets(patches).to(enlarged)
    padded = [row.columns + [(_OUTSIDE, 0, 0)] * (_ROW_WIDTH - len(row.columns)) for row in rows]
    x, top, bottom = torch.from_numpy(np.array(padded, np.float32)).to(target)[:, None].unbind(-1)
    down = ((torch.arange(recogniser.height).to(target) + 0.5) / recogniser.height)[:, None]
    y = top + down * (bottom - top)
    count, _, height, width = target.shape
    grid = torch.stack([x.expand_as(y) / width, y / (count * height)], -1).flatten(0, 1) * 2 - 1
    labels = torch.tensor([label for row in rows for label in row.labels], device=target.device)
    lengths = torch.tensor([len(row.labels) for row in rows], device=target.device)
    frames = lengths.new_tensor([min(len(row.columns) + 5, _ROW_WIDTH) // 3 for row in rows])
    source = torch.where(x > _OUTSIDE, (top + bottom) / 2 // height, -1).flatten()
    owners = (source == torch.arange(count).to(target)[:, None]).to(target)
    gain = rng.uniform(0.95, 1.1)  # a line's black is not quite that of a few of its words
    sharpening = rng.uniform(0.2, 0.5)  # Leptonica's `pixScale` sharpens what it scales

    def read(ink: Tensor) -> Tensor:
        stacked = ink.clamp(0, 1).reshape(1, 1, -1, width)
        lines = functional.grid_sample(stacked, grid[None], align_corners=False)
        lines = lines.view(len(rows), 1, recogniser.height, _ROW_WIDTH)
        lines = (lines + sharpening * (lines - functional.avg_pool2d(lines, 5, 1, 2))).clamp(0, 1)
        with torch.autocast(lines.device.type, enabled=False):
            lines = (_stretched(lines.float(), owners) * gain).clamp(0, 1)
        if lines.requires_grad:
            lines.register_hook(_tame)
        log_probs: Tensor = recogniser(lines)
        return log_probs

    def ctc(log_probs: Tensor) -> Tensor:
        return functional.ctc_loss(
            log_probs, labels, frames, lengths, recogniser.blank, "none", zero_infinity=True
        )

    with torch.no_grad():
        weights = (ctc(read(target)) < _UNREADABLE * lengths) / lengths.sum()
    log_probs = read(enlarged)
    if near_misses:
        _favour_near_misses(log_probs, weights)
    return (ctc(log_probs) * weights).sum()
