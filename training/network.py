"""The reader network: residual blocks at the scan's resolution, around a branch at half of it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.data.patches import SCALE

CONTRACT = {"scale": SCALE, "halo": 24, "alignment": 2, "tile": 768}
"""What the model file states about itself; see `ocrmypdf_textsr.model.Model`."""


class Conv(nn.Module):
    """A convolution whose weight is a matrix: Muon needs one, and it is channels-last already."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int,
        stride: int = 1,
        dilation: int = 1,
        gain: float = 1,
    ):
        super().__init__()
        self.size, self.stride, self.dilation = size, stride, dilation
        fan_in = inputs * size * size
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * gain * fan_in**-0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        kernels = self.weight.unflatten(1, (self.size, self.size, -1)).permute(0, 3, 1, 2)
        padding = (self.size - self.stride) // 2 * self.dilation
        return functional.conv2d(x, kernels, self.bias, self.stride, padding, self.dilation)


class Block(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.first = Conv(width, width, 3, dilation=dilation, gain=1.4)
        self.second = Conv(width, width, 3, gain=0.2)

    def forward(self, x: Tensor) -> Tensor:
        residual: Tensor = self.second(self.first(x).relu_())
        return x + residual


class Reader(nn.Module):
    """Maps (n, 1, y, x) ink to clean ink `SCALE` times as large, to be clipped to 0..1."""

    def __init__(self, fine: int, coarse: int) -> None:
        super().__init__()
        self.stem = Conv(1, fine, 5, gain=1.5)
        self.encode = nn.Sequential(Block(fine), Block(fine))
        self.context = nn.Sequential(
            Conv(fine, coarse, 2, stride=2),
            Block(coarse),
            Block(coarse, dilation=2),
            Conv(coarse, 4 * fine, 1, gain=0.2),
            nn.PixelShuffle(2),
        )
        self.decode = nn.Sequential(Block(fine), Block(fine))
        self.head = Conv(fine, SCALE**2, 3, gain=0.1)

    def forward(self, ink: Tensor) -> Tensor:
        maps = self.encode(self.stem(ink).contiguous(memory_format=torch.channels_last))
        return functional.pixel_shuffle(self.head(self.decode(maps + self.context(maps))), SCALE)
