"""Cut framed lines out of a model's output, and read them with Tesseract's recogniser."""

import torch
from torch import Tensor
from torch.nn import functional

from training.framing import Framing
from training.recogniser import Recogniser

_BLOCK = 12
_UNTAMED = 0.95  # the share of blocks whose gradient is left as it is
_UNREADABLE = 1.0  # loss for each character at which even the target is no lesson


def _tame(gradient: Tensor) -> Tensor:
    """Cap the pull of each letter-sized block: left alone, a few blocks drown all the others."""
    blocks: Tensor = gradient.unflatten(3, (-1, _BLOCK))
    norms: Tensor = blocks.square().sum((2, 4), keepdim=True).sqrt() + 1e-12
    return (blocks * (norms.quantile(_UNTAMED) / norms).clamp(max=1)).flatten(3)


class Lines:
    """A framing, applied to images of the shape and on the device of `target`."""

    def __init__(self, framing: Framing, recogniser: Recogniser, target: Tensor) -> None:
        self._framing, self._recogniser, device = framing, recogniser, target.device
        x, top, bottom = framing.columns.to(device)[:, None].unbind(-1)
        down = (torch.arange(recogniser.height, device=device) + 0.5) / recogniser.height
        y = top + down[:, None] * (bottom - top)
        count, _, height, width = target.shape
        self._grid = torch.stack([x.expand_as(y) / width, y / (count * height)], -1) * 2 - 1
        self._labels = framing.labels.to(device)
        self._lengths = framing.lengths.to(device)

    def cut(self, ink: Tensor) -> Tensor:
        """From (patch, 1, y, x) ink within 0..1 to (line, 1, y, x), not yet clipped."""
        stacked, grid = ink.reshape(1, 1, -1, ink.shape[3]), self._grid.flatten(0, 1)[None]
        lines = functional.grid_sample(stacked, grid, align_corners=False)
        lines = lines.view(len(self._grid), 1, *self._grid.shape[1:3])
        return lines + self._framing.sharpening * (lines - functional.avg_pool2d(lines, 5, 1, 2))

    def read(self, lines: Tensor) -> tuple[Tensor, Tensor]:
        """The recogniser's inner state and its log-probabilities."""
        if lines.requires_grad:
            lines.register_hook(_tame)
        state, log_probs = self._recogniser(lines)
        return state, log_probs

    def ctc(self, log_probs: Tensor) -> Tensor:
        """Each line's loss."""
        sizes, blank = (self._framing.frames, self._framing.lengths), self._recogniser.blank
        return functional.ctc_loss(log_probs, self._labels, *sizes, blank, "none", True)

    def weights(self, on_target: Tensor) -> Tensor:
        """What makes the lines' losses a mean for each character, less the unreadable lines."""
        return (self.ctc(on_target) < _UNREADABLE * self._lengths) / self._lengths.sum()
