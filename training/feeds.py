"""A network's inputs, as ONNX Runtime takes them by name and as torch takes them in order."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from ocrmypdf_textsr.paper import Ink

type Feed = dict[str, Ink]
"""One patch's inputs, as rows of pixels."""


def stacked(feeds: Iterable[Feed]) -> tuple[Tensor, ...]:
    """Each input as (patch, 1, y, x)."""
    inputs = zip(*(feed.values() for feed in feeds), strict=True)
    return tuple(torch.from_numpy(np.stack(maps))[:, None] for maps in inputs)
