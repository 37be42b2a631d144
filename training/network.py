"""The reader network: residual blocks at the scan's resolution, at half and at a quarter of it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.data.patches import SCALE
from training.recipes import Recipe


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
        rows: int | None = None,
    ):
        super().__init__()
        self.shape, self.stride, self.dilation = (rows or size, size), stride, dilation
        self.outputs = outputs
        fan_in = inputs * self.shape[0] * size
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * gain * fan_in**-0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        kernels = self.weight.unflatten(1, (*self.shape, -1)).permute(0, 3, 1, 2)
        padding = [(side - self.stride) // 2 * self.dilation for side in self.shape]
        if not (spare := -self.outputs % 8):
            return functional.conv2d(x, kernels, self.bias, self.stride, padding, self.dilation)
        # ONNX Runtime's fast int8 kernel takes only whole groups of eight maps.
        kernels, bias = (torch.cat([w, w[:spare]]) for w in (kernels, self.bias))
        maps = functional.conv2d(x, kernels, bias, self.stride, padding, self.dilation)
        return maps[:, : self.outputs]


class Block(nn.Module):
    def __init__(
        self, width: int, dilation: int = 1, rows: tuple[int, int] = (3, 3), gain: float = 0.2
    ) -> None:
        super().__init__()
        self.first = Conv(width, width, 3, dilation=dilation, gain=1.4, rows=rows[0])
        self.second = Conv(width, width, 3, gain=gain, rows=rows[1])

    def forward(self, x: Tensor) -> Tensor:
        residual: Tensor = self.second(self.first(x).relu_())
        return x + residual


class Up(Conv):
    """A 1x1 convolution and a pixel shuffle. Done channels-last, the shuffle moves whole rows."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__(inputs, 4 * outputs, 1, gain=gain)

    def forward(self, x: Tensor) -> Tensor:
        (count, _, height, width), maps = x.shape, self.outputs // 4
        kernels = self.weight.view(maps, 4, -1).transpose(0, 1).reshape(self.outputs, -1, 1, 1)
        cells = functional.conv2d(x, kernels, self.bias.view(maps, 4).T.reshape(-1))
        rows = cells.permute(0, 2, 3, 1).reshape(-1, width, 2, 2 * maps).transpose(1, 2)
        return rows.reshape(count, 2 * height, 2 * width, maps).permute(0, 3, 1, 2)


def _detour(outer: int, inner: int, *blocks: Block, gain: float) -> nn.Sequential:
    """Down to half the resolution, through `blocks`, and up again."""
    return nn.Sequential(Conv(outer, inner, 2, stride=2), *blocks, Up(inner, outer, gain))


class Reader(nn.Module):
    """Maps (n, 1, y, x) ink to clean ink `SCALE` times as large, to be clipped to 0..1."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        fine, coarse, line = recipe.widths
        self.stem = Conv(1, fine, 5, gain=1.5)
        self.encode = nn.Sequential(*(Block(fine) for _ in range(recipe.encoders)))
        self.context = _detour(fine, coarse, Block(coarse), Block(coarse, dilation=2), gain=0.2)
        # A cell here is about a letter wide, so these look mostly along the line.
        self.line = _detour(coarse, line, *(Block(line, rows=(1, 1)) for _ in range(2)), gain=0.2)
        self.words = nn.Sequential(
            *(Block(line, rows=(1 if n % 2 else 3, 1), gain=0) for n in range(recipe.word_blocks))
        )
        self.decode = nn.Sequential(*(Block(fine) for _ in range(recipe.decoders)))
        self.head = Conv(fine, SCALE**2, 3, gain=0.1)
        halo = 34 + 2 * (recipe.encoders + recipe.decoders) + 8 * recipe.word_blocks
        self.contract = {"scale": SCALE, "halo": halo, "alignment": 4, "tile": 1280}
        """What the model file states about itself; see `ocrmypdf_textsr.model.Model`."""

    def forward(self, ink: Tensor) -> Tensor:
        return self.draw(self.stem(ink))

    def draw(self, maps: Tensor) -> Tensor:
        """All that follows the stem."""
        maps = self.encode(maps.contiguous(memory_format=torch.channels_last))
        letters = self.context[:2](maps)
        words = self.line[2:](self.words(self.line[:2](letters)))
        maps = maps + self.context[2:](letters + words)
        return functional.pixel_shuffle(self.head(self.decode(maps)), SCALE)
