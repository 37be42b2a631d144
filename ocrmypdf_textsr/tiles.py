"""Run a model over a page of any size in bounded memory, skipping blank paper."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.paper import Grey, Ink, pool, spread, to_grey

TILE = 768
_CELL = 8
_FAINTEST_MARK = 0.2

Area = tuple[slice, slice]


def _spans(filled: NDArray[np.bool_]) -> list[slice]:
    ends = np.flatnonzero(np.diff(filled, prepend=False, append=False))
    return [slice(start, stop) for start, stop in ends.reshape(-1, 2).tolist()]


def _marked_areas(ink: Ink) -> Iterator[Area]:
    """Cut along blank rows and columns into blocks that hold every mark, with a margin."""
    marked = spread(pool(ink, _CELL, np.maximum) > _FAINTEST_MARK, 1, np.maximum)
    pending = [(0, 0, marked)]
    while pending:
        top, left, cells = pending.pop()
        for rows in _spans(cells.any(axis=1)):
            pieces = _spans(cells[rows].any(axis=0))
            for columns in pieces:
                block = cells[rows, columns]
                y, x = top + rows.start, left + columns.start
                if block.any(axis=1).all():
                    yield np.s_[
                        y * _CELL : (y + block.shape[0]) * _CELL,
                        x * _CELL : (x + block.shape[1]) * _CELL,
                    ]
                else:
                    pending.append((y, x, block))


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


def run_tiled(model: Model, ink: Ink, tile: int = TILE) -> Grey:
    """The same pixels as one run over all of `ink` would give."""
    padded = np.pad(ink, [(0, -side % model.alignment) for side in ink.shape])
    result = np.empty([side * model.scale for side in padded.shape], np.uint8)
    for rows, columns in product(*(list(_cuts(side, tile, model)) for side in padded.shape)):
        read, kept, written = zip(rows, columns, strict=True)
        result[written] = to_grey(model(np.ascontiguousarray(padded[read]))[kept])
    return result[: ink.shape[0] * model.scale, : ink.shape[1] * model.scale]


def run_on_marks(model: Model, ink: Ink) -> Grey:
    """Enlarge each marked block of a page onto white."""
    scale = model.scale
    result = np.full([side * scale for side in ink.shape], 255, np.uint8)
    for area in _marked_areas(ink):
        enlarged = tuple(slice(span.start * scale, span.stop * scale) for span in area)
        result[enlarged] = run_tiled(model, ink[area])
    return result
