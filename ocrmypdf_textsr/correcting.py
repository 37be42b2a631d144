"""Draw small print a second time, where JPEG took much of it away.

JPEG keeps each frequency of each block to within half a step. Where a model's draft strays further
than that from the scan, it is wrong, and a second network is shown how.
"""

import math
from dataclasses import dataclass

import numpy as np

from ocrmypdf_textsr.jpeg import BLOCK, find_quantiser, steps_in_ink
from ocrmypdf_textsr.model import Corrector, Model
from ocrmypdf_textsr.paper import Grey, Ink
from ocrmypdf_textsr.tiles import run_on_marks

_SMALL = 6.5  # pixels of x-height
_COARSE = 0.18  # the mean step, in ink: about quality 70 for black print
_DOUBTFUL = 0.65  # of a draft's ink: the greys with which a model hedges


@dataclass
class _Corrected:
    """An `Enlarger` for ink whose first pixel begins a JPEG block."""

    model: Model
    corrector: Corrector
    steps: Ink

    def __post_init__(self) -> None:
        self.scale, self.tile = self.model.scale, min(self.model.tile, self.corrector.tile)
        self.halo = self.model.halo + self.corrector.halo
        self.alignment = math.lcm(self.model.alignment, self.corrector.alignment, BLOCK)

    def __call__(self, ink: Ink) -> Ink:
        draft = self.model(ink).clip(0, 1)
        if np.minimum(draft, 1 - draft).sum() <= _DOUBTFUL * draft.sum():
            return draft
        return self.corrector(ink, draft=draft, steps=self.steps)


def run_corrected(model: Model, ink: Ink, grey: Grey, height: float) -> Grey:
    """Enlarge the `ink` of `grey`, with the model's corrector if it is worth its time."""
    if height < _SMALL and (quantiser := find_quantiser(grey)):
        steps = steps_in_ink(quantiser.steps, grey, ink)
        if steps.mean() > _COARSE and (corrector := model.corrector):
            above, before = -quantiser.top % BLOCK, -quantiser.left % BLOCK
            on_grid = np.pad(ink, ((above, 0), (before, 0)))
            enlarged = run_on_marks(_Corrected(model, corrector, steps), on_grid)
            return enlarged[above * model.scale :, before * model.scale :]
    return run_on_marks(model, ink)
