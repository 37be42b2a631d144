"""Harm that few pages suffer before they are scanned. Each gives the page's ink with it."""

import cv2
import numpy as np

from training.data.scene import Scene, back, tinted
from training.data.texture import Field, blur, log_uniform, noise


def _thickness(rng: np.random.Generator, scene: Scene) -> int:
    return max(1, round(log_uniform(rng, 0.06, 0.22) * scene.x_height))


def _inked(rng: np.random.Generator, scene: Scene, drawn: Field) -> Field:
    return np.maximum(scene.printed, blur(drawn, 0.5) * min(1, rng.uniform(0.6, 1.5)))


def _struck(rng: np.random.Generator, scene: Scene) -> Field:
    """Words with a line through them."""
    drawn, thickness = np.zeros_like(scene.printed), _thickness(rng, scene)
    for line in scene.lines:
        first, last = sorted(rng.integers(len(line), size=2).tolist())
        first, last = (0, -1) if rng.random() < 0.3 else (first, last)
        y = max(0, round(line[first].bottom - rng.uniform(0.7, 1.15) * scene.x_height))
        left, right = (max(0, round(x)) for x in (line[first].left, line[last].right))
        drawn[y : y + thickness, left:right] = rng.random() < 0.7
    return _inked(rng, scene, drawn)


def _streaked(rng: np.random.Generator, scene: Scene) -> Field:
    """Dark from dirt on a scanner's glass, or white from a blocked nozzle."""
    drawn, thickness = np.zeros_like(scene.printed), _thickness(rng, scene)
    lengthwise = drawn if rng.random() < 0.5 else drawn.T
    for at in rng.integers(len(lengthwise), size=rng.integers(2, 9)):
        lengthwise[at : at + thickness] = min(1, rng.uniform(0.4, 1.4))
    return _inked(rng, scene, drawn) if rng.random() < 0.6 else scene.printed * (1 - drawn)


def _patterned(rng: np.random.Generator, scene: Scene) -> Field:
    """Ruled or squared paper, or the wavy lines of a certificate."""
    y, x = np.indices(scene.printed.shape, np.float32) + rng.uniform(0, 999)
    if rng.random() < 0.5:
        period, tilt = rng.uniform(1.2, 4) * scene.x_height, rng.normal(0, 0.01)
        axes = [y + tilt * x, x - tilt * y]
    else:
        period, length = rng.uniform([0.5, 1], [1.5, 4]) * scene.x_height
        wave, tilt = np.sin(x / length) * length * rng.uniform(0, 0.8), rng.normal(0, 0.4)
        axes = [y + tilt * x + wave, y - tilt * x - wave]
    thickness = min(_thickness(rng, scene), period / 4)
    drawn = np.max([axis % period < thickness for axis in axes[: rng.integers(1, 3)]], axis=0)
    return tinted(scene.printed, blur(drawn.astype(np.float32), 0.6) * rng.uniform(0.2, 0.7))


def _bled(rng: np.random.Generator, scene: Scene) -> Field:
    """The back of very thin paper."""
    behind = back(rng, scene, 0.07) * float(scene.printed.max())
    return tinted(scene.printed, behind * rng.uniform(0.25, 0.55))


def _eroded(rng: np.random.Generator, scene: Scene) -> Field:
    """A copy so light that its hairlines are gone."""
    soft = blur(scene.printed, rng.uniform(0.05, 0.1) * scene.x_height)
    lost = rng.uniform(0.2, 0.42) * (1 + 0.2 * noise(rng, soft.shape, scene.x_height / 2))
    darkest = max(0.2, float(soft.max()))
    return np.asarray(np.clip((soft - lost * darkest) * 2.5, 0, darkest), np.float32)


def _shaken(rng: np.random.Generator, scene: Scene) -> Field:
    """A photograph by an unsteady hand, or out of focus."""
    reach = rng.uniform(0.15, 0.36) * scene.x_height
    middle = int(reach) + 2
    y, x = np.indices((2 * middle + 1,) * 2) - middle
    heading = rng.uniform(0, np.pi)
    along, across = (x * np.cos(a) + y * np.sin(a) for a in (heading, heading + np.pi / 2))
    path = np.clip(reach - abs(along), 0, 1) * np.clip(1 - abs(across), 0, 1)
    disc = np.clip(0.9 * reach - np.hypot(y, x), 0, 1)
    kernel = path if rng.random() < 0.65 else disc
    return np.asarray(cv2.filter2D(scene.printed, -1, kernel / kernel.sum()), np.float32)


BLEMISHES = [_struck, _streaked, _patterned, _bled, _eroded, _shaken]
