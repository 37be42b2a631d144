"""The network that draws text again, once a draft of it is checked against what JPEG stored."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ocrmypdf_textsr.jpeg import BLOCK, COSINES
from training.data.patches import SCALE
from training.network import Block, Conv, Reader
from training.recipes import Recipe

_WIDTH, _GUESSES = 16, 2
_MENDING = 0.7  # of the likeliest error, added to the scan
_DRAFT_SHARE = 0.3
_LOUDER = 8  # errors are that much fainter than ink


def _channels_last(*maps: Tensor) -> Tensor:
    return torch.cat(maps, 1).contiguous(memory_format=torch.channels_last)


class Bounds(nn.Module):
    """Brings errors within JPEG's: at most half a step, for each frequency of each block."""

    cosines: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("cosines", torch.tensor(COSINES), persistent=False)
        self.slack = nn.Parameter(torch.zeros(_GUESSES * BLOCK**2))

    def forward(self, errors: Tensor, steps: Tensor) -> Tensor:
        count, _, height, width = errors.shape
        blocks = errors.reshape(count, _GUESSES, -1, BLOCK, width // BLOCK, BLOCK).transpose(3, 4)
        waves = blocks.reshape(count, _GUESSES, -1, BLOCK**2) @ self.cosines.T
        most = steps.reshape(count, 1, 1, -1) / 2 * self.slack.exp().view(_GUESSES, 1, -1)
        pixels = (most * torch.tanh(waves / most)) @ self.cosines
        blocks = pixels.reshape(count, _GUESSES, -1, width // BLOCK, BLOCK, BLOCK)
        return blocks.transpose(3, 4).reshape(count, _GUESSES, height, width)


class Corrector(Reader):
    """Its inputs are described in docs/models.md."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.guess = nn.Sequential(
            Conv(SCALE**2 + 1, _WIDTH, 3), Block(_WIDTH), Conv(_WIDTH, _GUESSES, 3, gain=0.05)
        )
        self.bounds = Bounds()
        self.evidence = Conv(2 * _GUESSES, recipe.widths[0], 3, gain=0)
        self.contract |= {"halo": self.contract["halo"] + BLOCK + 4, "alignment": BLOCK}

    def corrected(self, ink: Tensor, draft: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The enlarged text, and what JPEG seems to have taken from `ink`."""
        cells = functional.pixel_unshuffle(draft, SCALE)
        rest = 2 * (ink - functional.avg_pool2d(draft, SCALE))
        guessed = self.guess(_channels_last(cells - ink / 2, rest))
        possible = self.bounds(guessed.float(), steps)
        evidence = self.evidence(_LOUDER * _channels_last(possible, guessed - possible))
        text = self.draw(self.stem(ink + _MENDING * possible[:, :1]) + evidence)
        return _DRAFT_SHARE * draft + (1 - _DRAFT_SHARE) * text, possible[:, :1]

    def forward(self, ink: Tensor, *hints: Tensor) -> Tensor:
        return self.corrected(ink, *hints)[0]
