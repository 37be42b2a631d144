"""L1 sparse coding of many signals against one dictionary."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

_RELAXATION = 1.7
_BATCH = 1 << 15  # coefficients, whose working arrays fit in a core's cache


class Lasso:
    """Minimises |signal - code @ atoms|^2 / 2 + penalty * |code|_1 by ADMM.

    ADMM's one matrix inverse is shared by every signal, and the near-parallel atoms of a blurred
    dictionary do not slow it as they slow gradient methods.
    """

    def __init__(self, atoms: Matrix, penalty: float) -> None:
        self.atoms = atoms
        stiffness = np.float32(2 * penalty)
        self._threshold = np.float32(penalty / stiffness)
        basis, strengths, directions = np.linalg.svd(atoms, full_matrices=False)
        kept = strengths > 1e-3 * strengths[0]
        basis, strengths, directions = basis[:, kept], strengths[kept], directions[kept]
        self._to_basis = np.ascontiguousarray(basis)
        self._from_basis = (basis * (strengths**2 / (strengths**2 + stiffness))).T.copy()
        self._ridge = (directions.T * (strengths / (strengths**2 + stiffness))) @ basis.T

    def _solve(self, signals: Matrix, iterations: int) -> Matrix:
        ridge = signals @ self._ridge
        state = ridge.copy()  # the code plus the scaled dual variable
        for _ in range(iterations):
            dual = state.clip(-self._threshold, self._threshold)
            step = ridge - dual
            step -= (state - 2 * dual) @ self._to_basis @ self._from_basis
            step *= _RELAXATION
            state += step
        code: Matrix = state - state.clip(-self._threshold, self._threshold)
        return code

    def __call__(self, signals: Matrix, iterations: int) -> Matrix:
        """One code for each row of `signals`."""
        step = max(1, _BATCH // len(self.atoms))
        batches = np.split(signals, range(step, len(signals), step))
        return np.concatenate([self._solve(batch, iterations) for batch in batches])
