"""Train sparse coding's high atoms through Tesseract's recogniser.

Least squares gives atoms that Tesseract reads no better than interpolation. The codes depend only
on the low atoms, so the result is linear in the high ones, and the recogniser's loss applies to
them. They start at zero, which is bicubic interpolation.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from ocrmypdf_textsr.paper import Ink
from ocrmypdf_textsr.resampling import rescaled
from ocrmypdf_textsr.sparse.coder import describe, nearest
from ocrmypdf_textsr.sparse.dictionaries import Dictionaries
from ocrmypdf_textsr.sparse.lasso import Lasso
from training.data.library import Library
from training.framing import OUTSIDE, Framing, frame
from training.lines import Lines
from training.losses import direction
from training.recogniser import Recogniser

_RATE = 5e-4
_PATCHES = 6
_KEPT = 0.5  # of what was learnt: real pages read best halfway to it


def _rebuilt(inks: list[Ink], start: Dictionaries, solvers: list[Lasso], high: Tensor) -> Tensor:
    """Each image, coded as `SparseCoder` codes it, as a function of `high`."""
    coding = start.coding
    smooth = np.stack([rescaled(ink, coding.scale) for ink in inks])
    signals = np.concatenate([describe(image, coding)[0] for image in smooth])
    marked = np.flatnonzero(np.linalg.norm(signals, axis=1) > coding.flat)
    clusters = nearest(signals[marked], start.centres, 1)[:, 0]
    groups = [marked[clusters == n] for n in range(len(solvers))]
    details = [
        torch.from_numpy(solve(signals[rows], coding.iterations)) @ atoms
        for rows, solve, atoms in zip(groups, solvers, high, strict=True)
    ]
    patches = torch.zeros(len(signals), coding.side**2)
    patches = patches.index_add(0, torch.from_numpy(np.concatenate(groups)), torch.cat(details))
    columns = patches.view(len(inks), -1, coding.side**2).mT
    sums, counts = (
        functional.fold(values, smooth.shape[1:], coding.side, stride=coding.stride)
        for values in (columns, torch.ones_like(columns[:1]))
    )
    return torch.from_numpy(smooth)[:, None] + sums / counts.clamp(1)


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


def _reading_loss(
    rng: np.random.Generator,
    framing: Framing,
    recogniser: Recogniser,
    enlarged: Tensor,
    target: Tensor,
) -> Tensor:
    lines, (x, top, bottom) = Lines(framing, recogniser, target), framing.columns.flatten(0, 1).T
    numbers = torch.where(x > OUTSIDE, (top + bottom) / 2 // target.shape[2], -1)
    owners = (numbers == torch.arange(len(target))[:, None]).float()
    gain = rng.uniform(0.95, 1.1)  # a line's black is not quite that of a few of its words
    cuts = (lines.cut(ink.clamp(0, 1)).clamp(0, 1) for ink in (target, enlarged))
    on_target, log_probs = (
        lines.read((_stretched(cut, owners) * gain).clamp(0, 1))[1] for cut in cuts
    )
    _favour_near_misses(log_probs, weights := lines.weights(on_target))
    return lines.ctc(log_probs) @ weights


def tuned_for_reading(
    rng: np.random.Generator, start: Dictionaries, library: Library, steps: int
) -> Dictionaries:
    torch.set_num_threads(1)
    recogniser_of = cache(Recogniser)
    solvers = [Lasso(atoms, start.coding.penalty) for atoms in start.low]
    low, own = torch.from_numpy(start.low), torch.zeros(start.high.shape, requires_grad=True)
    # One linear map for all clusters learns from every patch, and so much sooner than an atom does.
    shared = torch.zeros(low.shape[2], own.shape[2], requires_grad=True)
    optimiser = torch.optim.Adam([own, shared], _RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in trange(steps, desc="reading"):
        language, patches = library.draw(rng, _PATCHES, plain=True)
        enlarged = _rebuilt([patch.ink for patch in patches], start, solvers, own + low @ shared)
        optimiser.zero_grad()
        if framing := frame(rng, patches, recogniser := recogniser_of(language)):
            target = torch.from_numpy(np.stack([patch.target for patch in patches]))[:, None]
            loss = _reading_loss(rng, framing, recogniser, enlarged, target)
            torch.autograd.backward(enlarged, direction(loss, enlarged))
        optimiser.step()
        schedule.step()
    return replace(
        start,
        coding=replace(start.coding, residual=True),
        high=_KEPT * (own + low @ shared).detach().numpy(),
    )
