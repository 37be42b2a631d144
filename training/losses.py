"""Mix the pixel loss with the losses through Tesseract's recogniser."""

import torch
from torch import Tensor
from torch.nn import functional

from training.batches import Batch
from training.lines import Lines
from training.recipes import Recipe
from training.recogniser import Recogniser

_STRAY_INK = 4.0
_MENDS_PULL = 0.8  # against the pixel loss's


def _pixel_loss(enlarged: Tensor, target: Tensor) -> Tensor:
    """The mean of each patch's RMS error, so that hopeless patches do not outvote the rest."""
    error = enlarged - target
    # Whiter than white is no error on paper, nor blacker than black in ink.
    counts = (error > 0) & (target < 0.98) | (error < 0) & (target > 0.02)
    # What is left of a rule or a speck, away from any text, gets read as a word.
    near = functional.max_pool2d(functional.max_pool2d(target, 4), 3, 1, 1) > 0.1
    weights = functional.interpolate(torch.where(near, 1.0, _STRAY_INK), scale_factor=4)
    return ((error.square() * counts * weights).mean((1, 2, 3)) + 1e-4).sqrt().mean()


def _clipped(ink: Tensor) -> Tensor:
    """Clip to 0..1, but pass a gradient that leads back into range: a lost stroke can return."""
    inside = ink.detach().clamp(0, 1)
    if not ink.requires_grad:
        return inside
    beyond, through = ink.detach() - inside, ink - ink.detach()
    through.register_hook(lambda gradient: gradient * (gradient * beyond >= 0))
    return inside + through


def _reading_losses(lines: Lines, enlarged: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """CTC loss for each character, and the distance from the recogniser's state on the target."""
    (wanted, on_target), (state, log_probs) = (
        lines.read(_clipped(lines.cut(_clipped(ink)))) for ink in (target, enlarged)
    )
    ctc = (lines.ctc(log_probs) * lines.weights(on_target)).sum()
    return ctc, functional.mse_loss(state, wanted)


def direction(loss: Tensor, enlarged: Tensor) -> Tensor:
    """The loss's gradient at the output, at unit length: losses then mix in a known ratio."""
    [gradient] = torch.autograd.grad(loss, enlarged)
    return functional.normalize(gradient.flatten(), dim=0).view(gradient.shape)


def pull_on(
    enlarged: Tensor, batch: Batch, recogniser: Recogniser | None, recipe: Recipe
) -> tuple[Tensor, Tensor]:
    """The gradient at a model's output, and the pixel and CTC losses behind it."""
    target = batch.target / 255
    pixel = _pixel_loss(enlarged, target)
    pull, ctc = direction(pixel, enlarged), enlarged.new_zeros(())
    if recogniser and batch.framing:
        lines = Lines(batch.framing, recogniser, target)
        with torch.autocast("cuda", enabled=False):  # cuDNN's LSTM would run in float16
            ctc, state = _reading_losses(lines, enlarged * batch.gain, target * batch.gain)
        pull += recipe.reading_pull * direction(ctc + recipe.state_weight * state, enlarged)
    return pull, torch.stack([pixel, ctc]).detach()


def pull_on_mends(mends: Tensor, batch: Batch) -> Tensor:
    """The gradient at a corrector's guess of what JPEG took from the ink."""
    error = batch.ink + mends - batch.unharmed.to(mends.device)
    return _MENDS_PULL * direction((error.square().mean((1, 2, 3)) + 1e-6).sqrt().sum(), mends)
