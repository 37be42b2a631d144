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
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from training.data.library import Library
from training.data.patches import Patch, cut_patch
from training.export import export_int8
from training.losses import pull_on
from training.network import CONTRACT, Reader
from training.recipes import Recipe
from training.recogniser import Recogniser

_SAVE_EVERY = 100
_WARM_UP = 50
_EXPORT_BATCHES = 24


def _has_bfloat16(device: torch.device) -> bool:
    """Where a processor only emulates it, it is ten times slower than float32."""
    return device.type != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def draw(
    rng: np.random.Generator, recipe: Recipe, library: Library, plain: bool = False
) -> tuple[str, list[Patch]]:
    """One batch, and its language."""
    language = str(rng.choice(list(recipe.languages), p=list(recipe.languages.values())))
    share = recipe.scanned_share if library.scanned.get(language) else 0
    return language, [
        cut_patch(rng, library.choose(rng, language, scanned), scanned, plain)
        for scanned in (rng.random(recipe.patches) < share).tolist()
    ]


class Trainer:
    """A run in `folder`, continued from its checkpoint if there is one."""

    def __init__(self, recipe: Recipe, library: Library, folder: Path, device: str) -> None:
        self.recipe, self.library, self.device = recipe, library, torch.device(device)
        self.checkpoint = folder / "checkpoint.pt"
        torch.manual_seed(recipe.seed)
        self.network = Reader(*recipe.widths, recipe.decoders).to(device)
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
        """Begin a new run from weights that an earlier one published. Blocks may be added."""
        if self.step == 0:
            earlier = torch.load(weights, map_location=self.device)
            if extra := self.network.load_state_dict(earlier, strict=False).unexpected_keys:
                raise SystemExit(f"{weights} holds {extra[0]}: raise the recipe's decoders")
            self.lagging = deepcopy(self.network)

    def publish(self, model: Path, weights: Path) -> float:
        """Write the ONNX model, and the weights to train further from; return int8's error."""
        network = Reader(*self.recipe.widths, self.recipe.decoders)
        network.load_state_dict(self.average.module.state_dict())
        rng = np.random.default_rng(self.recipe.seed)
        inks = [
            patch.ink
            for _ in range(_EXPORT_BATCHES)
            for patch in draw(rng, self.recipe, self.library)[1]
        ]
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

    def _batch(
        self, network: Reader, step: int, index: int
    ) -> tuple[tuple[Tensor, ...], list[float]]:
        """One batch's gradients, and its pixel and CTC losses."""
        recipe = self.recipe
        rng = np.random.default_rng([recipe.seed, step, index])
        language, patches = draw(rng, self.recipe, self.library)
        ink = torch.from_numpy(np.stack([p.ink for p in patches]))[:, None].to(self.device)

        with torch.autocast(self.device.type, torch.bfloat16, _has_bfloat16(self.device)):
            enlarged = network(ink).float()
            reads = step >= recipe.pixels_only_steps
            recogniser = self.recognisers[language] if reads else None
            pull, losses = pull_on(enlarged, patches, recogniser, recipe, rng)
        gradients = torch.autograd.grad(enlarged, list(network.parameters()), pull)
        return gradients, losses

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
                    report = "step {}: pixel {:.5f}, CTC {:.4f}"
                    steps.write(report.format(self.step, *np.mean(recent, 0)))
                    recent, clock = [], time.process_time()
