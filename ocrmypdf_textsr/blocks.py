"""Cut a map of marks into blocks along its blank rows and columns."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_TALLEST_BAND = 96
_BAND_COST = 20  # cells


def spans(cells: NDArray[np.bool_], gap: int = 1) -> list[slice]:
    [at] = cells.any(axis=1).nonzero()
    is_cut = at[1:] - at[:-1] > gap
    firsts = [*at[:1].tolist(), *at[1:][is_cut].tolist()]
    lasts = [*at[:-1][is_cut].tolist(), *at[-1:].tolist()]
    return [slice(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]


def marked_blocks(marked: NDArray[np.bool_], gap: int = 1) -> Iterator[tuple[slice, slice]]:
    """Rows and columns of blocks that hold every mark. Fewer than `gap` blank columns cut none."""
    pending = [(0, 0, marked)]
    while pending:
        top, left, cells = pending.pop()
        for rows in spans(cells):
            for columns in spans(cells[rows].T, gap):
                block = cells[rows, columns]
                y, x = top + rows.start, left + columns.start
                if block.any(axis=1).all():
                    yield slice(y, y + block.shape[0]), slice(x, x + block.shape[1])
                else:
                    pending.append((y, x, block))


def cheapest_bands(marked: NDArray[np.bool_], cut_costs: NDArray[np.intp]) -> Iterator[slice]:
    """Cut the rows into bands, bottom first, whose marked columns cover the fewest cells.

    A frame or a sideways line leaves no blank row, yet it costs little to cut through.
    `cut_costs` holds the cells that a cut below each row would add.
    """
    since = np.full(marked.shape[1], _TALLEST_BAND)  # rows since each column's last mark
    costs, starts = np.zeros(len(marked) + 1), [0]
    for stop, row in enumerate(marked, 1):
        since += since < _TALLEST_BAND
        since[row] = 0
        heights = np.arange(1, min(stop, _TALLEST_BAND) + 1)
        widths = np.bincount(since, minlength=_TALLEST_BAND).cumsum()[: len(heights)]
        totals = costs[stop - heights] + heights * widths
        costs[stop] = totals.min() + cut_costs[stop - 1] + _BAND_COST
        starts.append(stop - int(heights[totals.argmin()]))
    stop = len(marked)
    while stop:
        yield slice(starts[stop], stop)
        stop = starts[stop]
