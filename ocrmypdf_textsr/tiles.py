"""Run a model over a page of any size in bounded memory, skipping blank paper."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from ocrmypdf_textsr.blocks import marked_blocks
from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.paper import MAX_INK, Grey, Ink, pool, spread, to_grey

_CELL = 4
_FAINTEST_MARK = 0.2
_LEAST_SLANT = 0.3  # a cell's steps one way against those the other way; less is a straight edge
_STEM = 4  # cells of upright stroke that still belong to the corner at its end
_WORD_GAP = 3  # cells
_POSTER = 6_000_000  # pixels from which memory matters more than the cost of more halos


def _cuts(length: int, tile: int, model: Model) -> Iterator[tuple[slice, slice, slice]]:
    """Even pieces of one axis: what to read, what to keep of the result, and where it goes."""
    step, scale = model.alignment, model.scale
    halo = -(-model.halo // step) * step
    units = length // step
    edges = np.linspace(0, units, min(units, -(-length // tile)) + 1).astype(int) * step
    for start, stop in pairwise(edges.tolist()):
        first = max(0, start - halo)
        kept = slice((start - first) * scale, (stop - first) * scale)
        yield slice(first, stop + halo), kept, slice(start * scale, stop * scale)


def run_tiled(model: Model, ink: Ink, tile: int | None = None, out: Grey | None = None) -> Grey:
    """The same pixels as one run over all of `ink` would give, in `out` if it is given."""
    step = model.alignment
    result = np.empty([side * model.scale for side in ink.shape], np.uint8) if out is None else out
    cuts = (list(_cuts(side + -side % step, tile or model.tile, model)) for side in ink.shape)
    for rows, columns in product(*cuts):
        read, kept, written = zip(rows, columns, strict=True)
        piece = np.pad(ink[read], [(0, -side % step) for side in ink[read].shape])
        height, width = result[written].shape
        result[written] = to_grey(model(np.ascontiguousarray(piece))[kept][:height, :width])
    return result


def _marks(ink: Ink) -> NDArray[np.bool_]:
    """The cells that may hold letters. Paper does not, nor does the straight run of a rule."""
    levels = np.multiply(ink, 127 / MAX_INK, out=np.empty_like(ink, np.int8), casting="unsafe")
    down, across = (
        pool(abs(np.diff(levels, axis=axis, prepend=levels.take([0], axis))), _CELL, np.maximum)
        for axis in (0, 1)
    )
    inked = pool(ink, _CELL, np.maximum) > _FAINTEST_MARK
    bends = inked & (np.minimum(down, across) > _LEAST_SLANT * np.maximum(down, across))
    return spread(inked & spread(bends, (_STEM, 0), np.maximum), 1, np.maximum)


def run_on_marks(model: Model, ink: Ink) -> Grey:
    """Enlarge each marked block of a page onto white."""
    scale, tile = model.scale, model.tile if ink.size < _POSTER else model.tile * 2 // 3
    result = np.full([side * scale for side in ink.shape], 255, np.uint8)
    for block in marked_blocks(_marks(ink), _WORD_GAP):
        area, enlarged = (
            tuple(slice(span.start * side, span.stop * side) for span in block)
            for side in (_CELL, _CELL * scale)
        )
        run_tiled(model, ink[area], tile, result[enlarged])
    return result
