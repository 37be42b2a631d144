"""The MLP and the ConvNet of Peyrard, Mamalet and Garcia, patch by patch and over whole images.

Patches are columns, (y, x, patch). Each has its own centre pixel subtracted, so neighbouring
patches share no feature maps.
"""

from collections.abc import Iterable

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from ocrmypdf_textsr.paper import Ink
from ocrmypdf_textsr.resampling import rescaled
from training.papers.texts import reduced

_INPUT_GAIN = 255 / 256
_DETAIL_UNIT = 100 / 255
_BATCH = 64


def _weights(*shape: int, fan_in: float) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * fan_in**-0.5)


def _taps(side: int, size: int) -> Tensor:
    """Which pixels of a square each tap of a kernel visits, as one index: (tap, position)."""
    out = side - size + 1
    return torch.arange(side**2).view(side, side).unfold(0, out, 1).unfold(1, out, 1).flatten()


class Mlp(nn.Module):
    side = 7

    def __init__(self, first: int, second: int, scale: int = 2) -> None:
        super().__init__()
        self.scale = scale
        self.layers = nn.Sequential(
            nn.Linear(self.side**2, first),
            nn.Tanh(),
            nn.Linear(first, second),
            nn.Tanh(),
            nn.Linear(second, scale**2),
        )

    def forward(self, patches: Tensor) -> Tensor:
        details: Tensor = self.layers(patches.flatten(0, 1).T)
        return details


class ConvNet(nn.Module):
    """C1 has `maps` maps. C2 has two for each of those, and one for each pair of them.

    `gain` scales the first weights. Unless patches reach the bends of tanh from the start,
    training lingers at a linear filter.
    """

    def __init__(
        self, maps: int, scale: int = 2, side: int = 9, dense: bool = False, gain: float = 2
    ) -> None:
        super().__init__()
        self.maps, self.scale, self.side, self.dense = maps, scale, side, dense
        self.outputs = maps * (maps + 3) // 2
        # Map i feeds its two own maps through kernels i and `maps`, and its pair with j through j.
        kernel = torch.arange(maps * (maps + 1)).view(maps, -1)
        i, j = torch.triu_indices(maps, maps, 1)
        self.links = nn.Buffer(
            torch.cat([kernel.diagonal(), kernel[:, -1], kernel[i, j], kernel[j, i]])
        )
        self.c1_taps, self.c2_taps = nn.Buffer(_taps(side, side - 4)), nn.Buffer(_taps(5, 3))
        self.c1 = _weights(maps, (side - 4) ** 2, fan_in=((side - 4) / gain) ** 2)
        self.c2 = _weights(maps, maps + 1, 9, fan_in=18)
        fan_in = 9 * self.outputs if dense else 9
        self.neurons = _weights(self.outputs, fan_in, fan_in=fan_in)
        self.biases = nn.ParameterList(torch.randn(n, 1) / 2 for n in (maps, *[self.outputs] * 2))
        self.output = nn.Linear(self.outputs, scale**2)

    def forward(self, patches: Tensor) -> Tensor:
        seen = patches.flatten(0, 1).index_select(0, self.c1_taps).view(self.c1.shape[1], -1)
        first = torch.addmm(self.biases[0], self.c1, seen).tanh_().view(self.maps, 25, -1)
        seen = first.index_select(1, self.c2_taps).view(self.maps, 9, -1)
        parts = torch.bmm(self.c2, seen).flatten(0, 1).index_select(0, self.links)
        singles, left, right = parts.split([2 * self.maps, *[self.outputs - 2 * self.maps] * 2])
        second = torch.cat([singles, left + right]).add_(self.biases[1]).tanh_()
        if self.dense:
            summed = self.neurons @ second.view(9 * self.outputs, -1)
        else:
            summed = (self.neurons[:, :, None] * second.view(self.outputs, 9, -1)).sum(1)
        details: Tensor = self.output((summed + self.biases[2]).tanh().T)
        return details


Predictor = Mlp | ConvNet


def weight_count(predictor: Predictor) -> int:
    return sum(weights.numel() for weights in predictor.parameters())


def normalised(patches: Tensor) -> Tensor:
    middle = patches.shape[0] // 2
    return (patches - patches[middle, middle]) * _INPUT_GAIN


class WholeImage(nn.Module):
    """Bicubic enlargement plus the predicted detail, for every pixel of (n, 1, y, x) at once."""

    def __init__(self, predictor: Predictor) -> None:
        super().__init__()
        self.predictor, side, scale = predictor, predictor.side, predictor.scale
        halo = side // 2
        self.contract = {"scale": scale, "halo": halo, "alignment": 1, "tile": 56}
        impulses = np.eye(side**2, dtype=np.float32).reshape(-1, side, side)
        wide = (rescaled(np.pad(impulse, 4), scale) for impulse in impulses)
        centre = slice((halo + 4) * scale, (halo + 5) * scale)
        self.bicubic = nn.Buffer(torch.tensor(np.array([w[centre, centre].ravel() for w in wide])))
        self.gather = nn.Buffer(torch.from_numpy(impulses)[:, None])

    def forward(self, ink: Tensor) -> Tensor:
        side = self.predictor.side
        padded = functional.pad(ink, [side // 2] * 4, "replicate")
        patches = functional.conv2d(padded, self.gather).transpose(0, 1).flatten(1)
        details = self.predictor(normalised(patches.view(side, side, -1)))
        cells = patches.T @ self.bicubic + _DETAIL_UNIT * details
        cells = cells.view(ink.shape[0], ink.shape[2], ink.shape[3], -1).permute(0, 3, 1, 2)
        return functional.pixel_shuffle(cells, self.predictor.scale)


def training_pairs(
    rng: np.random.Generator, images: Iterable[Ink], predictor: Predictor, each: int
) -> tuple[Tensor, Tensor]:
    """Up to `each` patches from every image, (patch, y, x), with their details. None is uniform."""
    side, scale = predictor.side, predictor.scale
    inputs, targets = [], []
    for sharp in images:
        small = reduced(sharp, scale)
        patches = sliding_window_view(np.pad(small, side // 2, "edge"), (side, side))
        details = (sharp - rescaled(small, scale)).reshape(len(small), scale, -1, scale)
        y, x = rng.permutation(np.argwhere(np.ptp(patches, axis=(2, 3)) > 0))[:each].T
        inputs.append(patches[y, x])
        targets.append(details[y, :, x].reshape(len(y), -1) / _DETAIL_UNIT)
    return torch.from_numpy(np.concatenate(inputs)), torch.from_numpy(np.concatenate(targets))


def fit(predictor: Predictor, inputs: Tensor, targets: Tensor, epochs: int, rate: float) -> None:
    """Mean squared error by Adam on one cycle, in place of the paper's slower SGD."""
    optimiser = torch.optim.AdamW(predictor.parameters(), betas=(0.9, 0.99), fused=True)
    steps = epochs * -(-len(inputs) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    for _ in trange(epochs, desc="epochs", leave=False, disable=None):
        for batch in torch.randperm(len(inputs)).split(_BATCH):
            patches = normalised(inputs[batch].permute(1, 2, 0).contiguous())
            optimiser.zero_grad()
            torch.autograd.backward(functional.mse_loss(predictor(patches), targets[batch]))
            optimiser.step()
            schedule.step()
