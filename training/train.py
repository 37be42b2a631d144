"""The training loop. The seed and the step fix each batch, so a resumed run is the same run."""

import time
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from training.batches import Batch, Batches, hints_for
from training.corrector import Corrector
from training.data.library import Library
from training.export import export_int8
from training.losses import pull_on, pull_on_mends
from training.network import Reader
from training.recipes import Recipe
from training.recogniser import Recogniser

_SAVE_EVERY = 200
_WARM_UP = 100
_EXPORT_BATCHES, _EXPORT_PATCHES = 24, 6
_BLOCK_COUNTS = {"encode": "encoders", "words": "word_blocks", "decode": "decoders"}


def _has_bfloat16(device: torch.device) -> bool:
    """Where a processor only emulates it, it is ten times slower than float32."""
    return device.type != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _network(recipe: Recipe) -> Reader:
    return Corrector(recipe) if recipe.corrects else Reader(recipe)


class Trainer:
    """A run in `folder`, continued from its checkpoint if there is one."""

    def __init__(self, recipe: Recipe, library: Library, folder: Path, device: str) -> None:
        self.teacher: Reader | None = None
        self.recipe, self.library, self.device = recipe, library, torch.device(device)
        self.checkpoint = folder / "checkpoint.pt"
        torch.manual_seed(recipe.seed)
        self.network = _network(recipe).to(device)
        self.average = AveragedModel(self.network, multi_avg_fn=get_ema_multi_avg_fn(0.995))
        recognisers = {code: Recogniser(code) for code in recipe.languages}
        self.batches = Batches(recipe, library, recognisers)
        self.recognisers = {code: deepcopy(r).to(device) for code, r in recognisers.items()}
        self.weights = list(self.network.parameters())
        self.optimisers = [
            torch.optim.Muon(
                [w for w in self.weights if w.ndim == 2],
                weight_decay=0.1,
                adjust_lr_fn="match_rms_adamw",
            ),
            torch.optim.AdamW([w for w in self.weights if w.ndim == 1], weight_decay=0),
        ]
        self.step, self.seconds = 0, 0.0
        if self.checkpoint.exists():
            saved = torch.load(self.checkpoint, map_location="cpu")
            if saved["network"].keys() != self.network.state_dict().keys():
                raise SystemExit(f"{self.checkpoint} is of another network: use other --runs")
            self.step, self.seconds = saved["step"], saved["seconds"]
            self.network.load_state_dict(saved["network"])
            self.average.load_state_dict(saved["average"])
            for optimiser, state in zip(self.optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)

    def start_from(self, weights: Path) -> None:
        """Begin a new run from weights that an earlier one published. Blocks may be added."""
        earlier = torch.load(weights, map_location=self.device)
        self.teacher = deepcopy(self.network)
        if extra := self.teacher.load_state_dict(earlier, strict=False).unexpected_keys:
            field = _BLOCK_COUNTS.get(extra[0].partition(".")[0])
            remedy = f"raise the recipe's {field}" if field else "it is another kind of network"
            raise SystemExit(f"{weights} holds {extra[0]}: {remedy}")
        if self.step == 0:
            self.network.load_state_dict(self.teacher.state_dict())

    def publish(self, model: Path, weights: Path) -> float:
        """Write the ONNX model, and the weights to train further from; return int8's error."""
        network = _network(self.recipe)
        network.load_state_dict(self.average.module.state_dict())
        rng = np.random.default_rng(self.recipe.seed)
        feeds = [
            {"ink": patch.ink, **hints_for(self.recipe, patch)}
            for _ in range(_EXPORT_BATCHES)
            for patch in self.library.draw(rng, _EXPORT_PATCHES)[1]
        ]
        provenance = {"recipe": asdict(self.recipe), "seconds": round(self.seconds)}
        error = export_int8(network, feeds, model, {**network.contract, "training": provenance})
        torch.save(network.half().state_dict(), weights)
        return error

    def _save(self) -> None:
        if not all(weight.isfinite().all() for weight in self.weights):
            raise SystemExit(f"The run diverged by step {self.step}; any checkpoint is kept")
        state = {
            "recipe": asdict(self.recipe),
            "step": self.step,
            "seconds": self.seconds,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        torch.save(state, self.checkpoint.with_suffix(".partial"))
        self.checkpoint.with_suffix(".partial").replace(self.checkpoint)

    def _rate(self) -> float:
        recipe = self.recipe
        remaining = (recipe.steps - self.step) / (recipe.steps * recipe.decay_share)
        return recipe.learning_rate * min(1, (self.step + 1) / _WARM_UP, remaining)

    @torch.no_grad()
    def _taught(self, batch: Batch) -> Batch:
        """The batch with the teacher's output as its target, and no lines to read."""
        if not self.teacher:
            raise SystemExit("A self-taught run needs --start-from")
        target = self.teacher(batch.unharmed.to(self.device), *batch.hints).float().clamp(0, 1)
        return batch._replace(target=255 * target, framing=None)

    def _outputs(self, batch: Batch) -> tuple[Tensor, dict[Tensor, Tensor]]:
        """The enlarged text, and the gradient at any other output."""
        if not isinstance(self.network, Corrector):
            return self.network(batch.ink).float(), {}
        enlarged, mends = self.network.corrected(batch.ink, *batch.hints)
        return enlarged.float(), {mends: pull_on_mends(mends, batch)}

    def learn(self, batch: Batch) -> Tensor:
        """Take one step, and return the pixel and CTC losses before it."""
        reads = self.step >= self.recipe.pixels_only_steps
        recogniser = self.recognisers[batch.language] if reads else None
        with torch.autocast(self.device.type, torch.bfloat16, _has_bfloat16(self.device)):
            batch = self._taught(batch) if self.recipe.self_taught else batch
            enlarged, pulls = self._outputs(batch)
            pulls[enlarged], losses = pull_on(enlarged, batch, recogniser, self.recipe)
        self.network.zero_grad()
        torch.autograd.backward(list(pulls), list(pulls.values()))
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self._rate()
            optimiser.step()
        self.average.update_parameters(self.network)
        self.step += 1
        return losses

    def run(self) -> None:
        """Train to the recipe's last step."""
        last, clock, recent = self.recipe.steps, time.monotonic(), []
        steps = tqdm(range(self.step, last), "steps", last, initial=self.step)
        for _, batch in zip(steps, self.batches.for_steps(self.step, self.device), strict=False):
            recent.append(self.learn(batch))
            if self.step % _SAVE_EVERY == 0 or self.step == last:
                self.seconds += time.monotonic() - clock
                self._save()
                report = "step {}: pixel {:.5f}, CTC {:.4f}"
                steps.write(report.format(self.step, *torch.stack(recent).mean(0).tolist()))
                recent, clock = [], time.monotonic()
