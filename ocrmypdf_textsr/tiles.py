"""Run a model over a page of any size in bounded memory, skipping blank paper."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from ocrmypdf_textsr.blocks import cheapest_bands, marked_blocks
from ocrmypdf_textsr.model import Enlarger
from ocrmypdf_textsr.paper import MAX_INK, Grey, Ink, pool, spread, to_grey

_CELL = 4
_FAINTEST_MARK = 0.2
_LEAST_SLANT = 0.3  # a cell's steps one way against those the other way; less is a straight edge
_STEM = 4  # cells of upright stroke that still belong to the corner at its end
_SHORTEST_STROKE = 5  # pixels, with its blur; a word that can be read has one as tall
_NEAR = (2, 3)  # cells, down and across, from such a stroke to its accents and punctuation
_BARCODE, _BAR_GAP = (1, 9), 2  # cells from its middle to its edges, and between bars
_LEAST_BAR = 15  # a step, of 127
_WORD_GAP = 3  # cells
_SMALL = 5  # cells across; cut out so close, a corner of a frame looks like a letter
_OVERLAP = 2  # cells of context for such a block, and where a cut leaves a mark no margin
_CUT_COST = 8  # cells for each such mark: its whole block grows, and a cut letter may show a seam


def _cuts(length: int, tile: int, model: Enlarger) -> Iterator[tuple[slice, slice, slice]]:
    """Even pieces of one axis: what to read, what to keep of the result, and where it goes."""
    step, scale = model.alignment, model.scale
    halo = -(-model.halo // step) * step
    units = length // step
    edges = np.linspace(0, units, min(units, -(-length // tile)) + 1).astype(int) * step
    for start, stop in pairwise(edges.tolist()):
        first = max(0, start - halo)
        kept = slice((start - first) * scale, (stop - first) * scale)
        yield slice(first, stop + halo), kept, slice(start * scale, stop * scale)


def run_tiled(model: Enlarger, ink: Ink, tile: int | None = None) -> Grey:
    """The same pixels as one run over all of `ink` would give."""
    step = model.alignment
    result = np.empty([side * model.scale for side in ink.shape], np.uint8)
    cuts = (list(_cuts(side + -side % step, tile or model.tile, model)) for side in ink.shape)
    for rows, columns in product(*cuts):
        read, kept, written = zip(rows, columns, strict=True)
        piece = np.pad(ink[read], [(0, -side % step) for side in ink[read].shape])
        height, width = result[written].shape
        result[written] = to_grey(model(np.ascontiguousarray(piece))[kept][:height, :width])
    return result


def _barcodes(down: NDArray[np.int8], across: NDArray[np.int8]) -> NDArray[np.bool_]:
    """From each cell's steepest steps. The bars' ends alone would be read as a line of text."""
    steepest = spread(across, (0, _BAR_GAP), np.maximum)
    striped = (steepest > _LEAST_BAR) & (down < _LEAST_SLANT * steepest)
    cores = spread(striped, _BARCODE, np.minimum)
    return spread(cores, (_BARCODE[0] + 1, _BARCODE[1] - 1), np.maximum)


def _marks(ink: Ink) -> NDArray[np.bool_]:
    """The cells that may hold letters. Paper does not, nor does the straight run of a rule."""
    levels = np.multiply(ink, 127 / MAX_INK, out=np.empty_like(ink, np.int8), casting="unsafe")
    down, across = (
        pool(abs(np.diff(levels, axis=axis, prepend=levels.take([0], axis))), _CELL, np.maximum)
        for axis in (0, 1)
    )
    inked = pool(ink, _CELL, np.maximum) > _FAINTEST_MARK
    bends = inked & (np.minimum(down, across) > _LEAST_SLANT * np.maximum(down, across))
    marks = inked & spread(bends, (_STEM, 0), np.maximum) & ~_barcodes(down, across)
    # Alone in a small block, a speck or the end of a rule would pass for punctuation.
    joined = spread(ink > _FAINTEST_MARK / 2, 1, np.maximum)  # dithered, dotted or slanting strokes
    upright = spread(joined, (_SHORTEST_STROKE // 2 + 1, 0), np.minimum)
    letters = marks & pool(upright, _CELL, np.maximum)
    near: NDArray[np.bool_] = marks & spread(letters, _NEAR, np.maximum)
    return near


def run_on_marks(model: Enlarger, ink: Ink) -> Grey:
    """Enlarge each marked block of a page, with a margin of one cell, onto white."""
    result = np.full([side * model.scale for side in ink.shape], 255, np.uint8)
    marks, step, grid = _marks(ink), _CELL * model.scale, max(1, model.alignment // _CELL)
    wanted, counts = spread(marks, 1, np.maximum), np.append(marks.sum(axis=1), 0)
    for band in cheapest_bands(wanted, _CUT_COST * (counts[:-1] + counts[1:])):
        for rows, columns in marked_blocks(wanted[band], _WORD_GAP):
            top, bottom = band.start + rows.start, band.start + rows.stop
            beside = _OVERLAP if columns.stop - columns.start <= _SMALL else 0
            above = min(top, _OVERLAP if marks[top, columns].any() else beside)
            below = _OVERLAP if marks[bottom - 1, columns].any() else beside
            # On the page's own grid, a network knows where JPEG's blocks begin.
            above += (top - above) % grid
            left = columns.start - max(0, columns.start - beside) // grid * grid
            area = ink[(top - above) * _CELL : (bottom + below) * _CELL]
            area = area[:, (columns.start - left) * _CELL : (columns.stop + beside) * _CELL]
            place = result[top * step : bottom * step, columns.start * step : columns.stop * step]
            enlarged = run_tiled(model, area)[above * step :, left * step :]
            place[:] = enlarged[: place.shape[0], : place.shape[1]]
    return result
