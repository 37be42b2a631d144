"""The training loop. The seed and the step fix each batch, so a resumed run is the same run."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from training.data.library import Library
from training.data.patches import Patch, cut_patch
from training.export import export_int8
from training.network import CONTRACT, Reader
from training.reading import reading_losses
from training.recipes import Recipe
from training.recogniser import Recogniser

_SAVE_EVERY = 100
_WARM_UP = 50
_STRAY_INK = 4.0
_EXPORT_BATCHES = 24


def _pixel_loss(enlarged: Tensor, target: Tensor) -> Tensor:
    """The mean of each patch's RMS error, so that hopeless patches do not outvote the rest."""
    error = enlarged - target
    # Whiter than white is no error on paper, nor blacker than black in ink.
    counts = (error > 0) & (target < 0.98) | (error < 0) & (target > 0.02)
    # What is left of a rule or a speck, away from any text, gets read as a word.
    near = functional.max_pool2d(functional.max_pool2d(target, 4), 3, 1, 1) > 0.1
    weights = functional.interpolate(torch.where(near, 1.0, _STRAY_INK), scale_factor=4)
    return ((error.square() * counts * weights).mean((1, 2, 3)) + 1e-4).sqrt().mean()


def _direction(loss: Tensor, enlarged: Tensor) -> Tensor:
    """The loss's gradient at the output, at unit length: losses then mix in a known ratio."""
    [gradient] = torch.autograd.grad(loss, enlarged)
    return functional.normalize(gradient.flatten(), dim=0).view(gradient.shape)


def _has_bfloat16(device: torch.device) -> bool:
    """Where a processor only emulates it, it is ten times slower than float32."""
    return device.type != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Trainer:
    """A run in `folder`, continued from its checkpoint if there is one."""

    def __init__(self, recipe: Recipe, library: Library, folder: Path, device: str) -> None:
        self.recipe, self.library, self.device = recipe, library, torch.device(device)
        self.checkpoint = folder / "checkpoint.pt"
        torch.manual_seed(recipe.seed)
        self.network = Reader(*recipe.widths).to(device)
        self.average = AveragedModel(self.network, multi_avg_fn=get_ema_multi_avg_fn(0.995))
        self.recognisers = {code: Recogniser(code).to(device) for code in recipe.languages}
        self.weights = list(self.network.parameters())
        self.optimisers = [
            torch.optim.Muon(
                [w for w in self.weights if w.ndim == 2],
                weight_decay=0.05,
                adjust_lr_fn="match_rms_adamw",
            ),
            torch.optim.AdamW([w for w in self.weights if w.ndim == 1], weight_decay=0),
        ]
        self.step, self.cpu_seconds = 0, 0.0
        self.lagging = deepcopy(self.network)
        if self.checkpoint.exists():
            saved = torch.load(self.checkpoint, map_location=device)
            self.step, self.cpu_seconds = saved["step"], saved["cpu_seconds"]
            self.network.load_state_dict(saved["network"])
            self.average.load_state_dict(saved["average"])
            self.lagging.load_state_dict(saved["lagging"])
            for optimiser, state in zip(self.optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)

    def start_from(self, weights: Path) -> None:
        """Begin a new run from weights that an earlier one published."""
        if self.step == 0:
            self.network.load_state_dict(torch.load(weights, map_location=self.device))
            self.lagging = deepcopy(self.network)

    def publish(self, model: Path, weights: Path) -> float:
        """Write the ONNX model, and the weights to train further from; return int8's error."""
        network = Reader(*self.recipe.widths)
        network.load_state_dict(self.average.module.state_dict())
        rng = np.random.default_rng(self.recipe.seed)
        inks = [patch.ink for _ in range(_EXPORT_BATCHES) for patch in self._draw(rng)[1]]
        provenance = {"recipe": asdict(self.recipe), "cpu_seconds": round(self.cpu_seconds)}
        error = export_int8(network, inks, model, {**CONTRACT, "training": provenance})
        torch.save(network.half().state_dict(), weights)
        return error

    def _save(self) -> None:
        state = {
            "recipe": asdict(self.recipe),
            "step": self.step,
            "cpu_seconds": self.cpu_seconds,
            "network": self.network.state_dict(),
            "lagging": self.lagging.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        torch.save(state, self.checkpoint.with_suffix(".partial"))
        self.checkpoint.with_suffix(".partial").replace(self.checkpoint)

    def _draw(self, rng: np.random.Generator) -> tuple[str, list[Patch]]:
        recipe = self.recipe
        language = str(rng.choice(list(recipe.languages), p=list(recipe.languages.values())))
        share = recipe.scanned_share if self.library.scanned.get(language) else 0
        return language, [
            cut_patch(rng, self.library.choose(rng, language, scanned), scanned)
            for scanned in (rng.random(recipe.patches) < share).tolist()
        ]

    def _batch(
        self, network: Reader, step: int, index: int
    ) -> tuple[tuple[Tensor, ...], list[float]]:
        """One batch's gradients, and its pixel, CTC and state losses."""
        recipe = self.recipe
        rng = np.random.default_rng([recipe.seed, step, index])
        language, patches = self._draw(rng)
        ink = torch.from_numpy(np.stack([p.ink for p in patches]))[:, None].to(self.device)
        target = torch.from_numpy(np.stack([p.target for p in patches]))[:, None].to(self.device)

        with torch.autocast(self.device.type, torch.bfloat16, _has_bfloat16(self.device)):
            enlarged = network(ink).float()
            losses = [_pixel_loss(enlarged, target), ink.new_zeros(()), ink.new_zeros(())]
            if step >= recipe.pixels_only_steps:
                recogniser = self.recognisers[language]
                losses[1:] = reading_losses(rng, recogniser, patches, enlarged, target)
        pull = _direction(losses[0], enlarged)
        reading = recipe.ctc_weight * losses[1] + recipe.state_weight * losses[2]
        if reading.requires_grad:
            pull += recipe.reading_pull * _direction(reading, enlarged)
        gradients = torch.autograd.grad(enlarged, list(network.parameters()), pull)
        return gradients, [loss.item() for loss in losses]

    def _rate(self) -> float:
        recipe = self.recipe
        remaining = (recipe.steps - self.step) / (recipe.steps * recipe.decay_share)
        return recipe.learning_rate * min(1, (self.step + 1) / _WARM_UP, remaining)

    def run(self) -> None:
        """Train to the recipe's last step. Batches run side by side, on one core each.

        Gradients are taken at the weights of one step before, so no core waits for the optimiser.
        """
        sys.setswitchinterval(2e-4)  # torch needs the interpreter's lock often, and briefly
        torch.set_num_threads(1)
        cv2.setNumThreads(1)
        recipe, clock = self.recipe, time.process_time()
        recent: list[list[float]] = []
        steps = tqdm(range(self.step, recipe.steps), "steps", recipe.steps, initial=self.step)
        with ThreadPoolExecutor(recipe.batches) as pool:
            ahead = pool.map(partial(self._batch, self.lagging, self.step), range(recipe.batches))
            for step in steps:
                self.lagging, batches = deepcopy(self.network), ahead
                ahead = pool.map(
                    partial(self._batch, self.lagging, step + 1), range(recipe.batches)
                )
                gradients, losses = zip(*batches, strict=True)
                for weight, *parts in zip(self.weights, *gradients, strict=True):
                    weight.grad = torch.stack(parts).mean(0)
                for optimiser in self.optimisers:
                    optimiser.param_groups[0]["lr"] = self._rate()
                    optimiser.step()
                self.average.update_parameters(self.network)
                self.step += 1
                recent += losses
                if self.step % _SAVE_EVERY == 0 or self.step == recipe.steps:
                    self.cpu_seconds += time.process_time() - clock
                    self._save()
                    report = "step {}: pixel {:.5f}, CTC {:.4f}, state {:.5f}"
                    steps.write(report.format(self.step, *np.mean(recent, 0)))
                    recent, clock = [], time.process_time()
