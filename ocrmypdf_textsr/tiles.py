"""Run a model over a page of any size in bounded memory, skipping blank paper."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from ocrmypdf_textsr.blocks import marked_blocks
from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.paper import Grey, Ink, pool, spread, to_grey

_CELL = 8
_FAINTEST_MARK = 0.2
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


def run_on_marks(model: Model, ink: Ink) -> Grey:
    """Enlarge each marked block of a page onto white."""
    scale, tile = model.scale, model.tile if ink.size < _POSTER else model.tile * 2 // 3
    result = np.full([side * scale for side in ink.shape], 255, np.uint8)
    marked = spread(pool(ink, _CELL, np.maximum) > _FAINTEST_MARK, 1, np.maximum)
    for block in marked_blocks(marked):
        area, enlarged = (
            tuple(slice(span.start * side, span.stop * side) for span in block)
            for side in (_CELL, _CELL * scale)
        )
        run_tiled(model, ink[area], tile, result[enlarged])
    return result
