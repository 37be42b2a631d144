"""Make batches in worker processes, and hand each to the trainer more than once."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from ocrmypdf_textsr.jpeg import BLOCK, find_quantiser, steps_in_ink
from ocrmypdf_textsr.model import load_model
from training.data.library import Library
from training.data.patches import Patch
from training.feeds import Feed, stacked
from training.framing import Framing, frame
from training.recipes import Recipe
from training.recogniser import Recogniser

_FINEST = np.ones(BLOCK**2, np.float32)


class Batch(NamedTuple):
    """Patches of one language, as (patch, 1, y, x). The target's full ink is 255."""

    language: str
    ink: Tensor
    target: Tensor
    framing: Framing | None
    gain: float
    unharmed: Tensor
    hints: tuple[Tensor, ...] = ()
    """The network's inputs after the ink."""

    def to(self, device: torch.device) -> Batch:
        ink, target, *hints = (maps.to(device) for maps in (self.ink, self.target, *self.hints))
        return self._replace(ink=ink, target=target, hints=tuple(hints))


def pack(
    rng: np.random.Generator, language: str, patches: list[Patch], recogniser: Recogniser
) -> Batch:
    ink = np.stack([patch.ink for patch in patches])
    target = np.stack([(patch.target * 255 + 0.5).astype(np.uint8) for patch in patches])
    return Batch(
        language,
        torch.from_numpy(ink)[:, None],
        torch.from_numpy(target)[:, None],
        frame(rng, patches, recogniser),
        rng.uniform(1, 1.2),  # Tesseract stretches each line's contrast
        torch.from_numpy(np.stack([patch.unharmed for patch in patches]))[:, None],
    )


def hints_for(recipe: Recipe, patch: Patch) -> Feed:
    """A corrector's further inputs, found as the plugin finds them."""
    if not recipe.corrects:
        return {}
    quantiser = find_quantiser(patch.grey)
    steps = steps_in_ink(quantiser.steps if quantiser else _FINEST, patch.grey, patch.ink)
    return {"draft": load_model(recipe.corrects)(patch.ink).clip(0, 1), "steps": steps}


class Batches(Dataset[Batch]):
    """The seed and its number fix each batch."""

    def __init__(
        self, recipe: Recipe, library: Library, recognisers: Mapping[str, Recogniser]
    ) -> None:
        self._recipe, self._library, self._recognisers = recipe, library, recognisers

    def __getitem__(self, number: int) -> Batch:
        rng = np.random.default_rng([self._recipe.seed, number])
        language, patches = self._library.draw(rng, self._recipe.patches)
        batch = pack(rng, language, patches, self._recognisers[language])
        return batch._replace(hints=stacked(hints_for(self._recipe, patch) for patch in patches))

    def for_steps(self, first: int, device: torch.device) -> Iterator[Batch]:
        """A batch for each step from `first` on. A round of new batches is gone through repeatedly.

        A GPU reads batches several times as fast as its host's cores can make them.
        """
        size, repeats = self._recipe.round_batches, self._recipe.repeats
        done, skipped = divmod(first, size * repeats)
        numbers = range(done * size, self._recipe.steps + size)
        workers = max(1, (os.process_cpu_count() or 1) - 1)
        cv2.setNumThreads(0)  # its thread pool would not survive the fork
        loader = DataLoader(
            self,
            None,
            sampler=numbers,
            num_workers=workers,
            prefetch_factor=size // workers + 2,
            multiprocessing_context="fork",  # so that the workers share one copy of the scans
        )
        made = iter(loader)
        while fresh := [batch.to(device) for batch in islice(made, size)]:
            yield from (fresh * repeats)[skipped:]
            skipped = 0
