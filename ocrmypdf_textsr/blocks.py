"""Cut a map of marks into blocks along its blank rows and columns."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def _spans(cells: NDArray[np.bool_], gap: int = 1) -> list[slice]:
    at = np.flatnonzero(cells.any(axis=1))
    runs = np.split(at, np.flatnonzero(np.diff(at) > gap) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs if run.size]


def marked_blocks(marked: NDArray[np.bool_], gap: int = 1) -> Iterator[tuple[slice, slice]]:
    """Rows and columns of blocks that hold every mark. Fewer than `gap` blank columns cut none."""
    pending = [(0, 0, marked)]
    while pending:
        top, left, cells = pending.pop()
        for rows in _spans(cells):
            for columns in _spans(cells[rows].T, gap):
                block = cells[rows, columns]
                y, x = top + rows.start, left + columns.start
                if block.any(axis=1).all():
                    yield slice(y, y + block.shape[0]), slice(x, x + block.shape[1])
                else:
                    pending.append((y, x, block))
