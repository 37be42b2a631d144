"""Find the grid and the quantiser that JPEG left in a scan, from its pixels alone.

So it makes no difference whether the scan was since turned, cropped or stored without loss.
"""

import io
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin

from ocrmypdf_textsr.paper import Grey, Ink, pool

BLOCK = 8
_SAMPLES, _BUSY = 80, 0.7  # blocks, and their contrast against that of usual print
_QUALITIES, _FINER = range(10, 96), 7
_CLEAR_DIP, _ROUNDING = 0.7, 0.3
_ROUNDS = 2
_MIDDLE, _WHITE = 128, 254

type Floats = NDArray[np.float32]


def _cosines() -> Floats:
    at = np.arange(BLOCK)
    waves = np.cos(np.outer(at, 2 * at + 1) * np.pi / (2 * BLOCK))
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    return np.kron(waves, waves).astype(np.float32)


COSINES = _cosines()
"""A row for each frequency: its pixels in a block."""


class Quantiser(NamedTuple):
    """Where the first whole block begins, and each frequency's step in grey levels."""

    top: int
    left: int
    steps: Floats


@cache
def _standard_steps() -> Floats:
    """In (turned, quality, frequency): a quarter turn swaps across and down."""
    tables = []
    for quality in _QUALITIES:
        Image.new("L", (1, 1)).save(file := io.BytesIO(), "JPEG", quality=quality)
        file.seek(0)
        tables.append(JpegImagePlugin.JpegImageFile(file).quantization[0])
    upright = np.array(tables, np.float32).reshape(-1, BLOCK, BLOCK)
    return np.stack([upright, upright.mT]).reshape(2, -1, BLOCK**2)


def _decoded(blocks: Floats, steps: Floats) -> Floats:
    """Rows of pixels as JPEG stored them, with the ripples whiter than white that were lost."""
    is_white, guess = blocks >= _WHITE, blocks
    for _ in range(_ROUNDS):
        waves = np.round((guess - _MIDDLE) @ COSINES.T / steps) * steps
        stored: Floats = waves @ COSINES + _MIDDLE
        guess = np.where(is_white, np.maximum(stored, blocks), blocks)
    return stored


def _samples(grey: Grey, offsets: NDArray[np.intp]) -> Floats:
    """Blocks with print in them, in (offset, block, pixel)."""
    contrast = (pool(grey, BLOCK, np.maximum) - pool(grey, BLOCK, np.minimum))[:-2, :-2]
    busy = BLOCK * np.argwhere(contrast >= _BUSY * contrast[contrast >= contrast.mean()].mean())
    rows, columns = (busy[:: -(-len(busy) // _SAMPLES), None] + offsets).T
    blocks = sliding_window_view(grey, (BLOCK, BLOCK))[rows, columns]
    return np.asarray(blocks.reshape(*rows.shape, -1), np.float32)


def find_quantiser(grey: Grey) -> Quantiser | None:
    """None if there is no trace of JPEG with its standard steps, or too fine a one."""
    if min(grey.shape) < 3 * BLOCK:
        return None
    samples = _samples(grey, offsets := np.argwhere(np.ones((BLOCK, BLOCK))))
    # On the grid, many coefficients are zero although the block is busy.
    sizes = abs(samples @ COSINES[1:].T)
    grid = (np.log1p(sizes).mean(axis=2) - np.log1p(sizes.mean(axis=2))).sum(axis=1).argmin()
    blocks, tables = samples[grid], _standard_steps()
    if not np.ptp(blocks, axis=1).any():  # flat blocks fit many a quantiser
        return None
    # At its own quality, JPEG changes a block less than it does at a finer one.
    changes = abs(_decoded(blocks, tables[:, :, None]).clip(0, 255) - blocks).mean(axis=(2, 3))
    dips = (changes[:, :-_FINER] + _ROUNDING) / (changes[:, _FINER:] + _ROUNDING)
    top, left = offsets[grid].tolist()
    steps = tables[np.unravel_index(dips.argmin(), dips.shape)]
    return Quantiser(top, left, steps) if dips.min() < _CLEAR_DIP else None


def steps_in_ink(steps: Floats, grey: Grey, ink: Ink) -> Floats:
    """Steps in grey levels as a block of steps in `ink`, which was made from `grey`."""
    levels, density = (float(abs(np.diff(rows[::3].astype(float))).sum()) for rows in (grey, ink))
    return steps.reshape(BLOCK, BLOCK) * np.float32(max(density / max(levels, 1), 1 / 255))
