"""Put clean type on a page with everything else that pages carry.

The target keeps only the text, dark on white. So the network learns to drop rules, shading,
show-through and pictures, which are what derail Tesseract's layout analysis.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from training.data.fields import leader, scrawl
from training.data.sheet import Word
from training.data.texture import Field, blur, halftoned, log_uniform, noise

_PICTURES, _HALFTONES = 0.1, 0.4  # of rendered patches, and of their pictures


@dataclass
class Scene:
    """`printed` and `target` are ink densities from 0 to 1, at the network's output size."""

    printed: Field
    target: Field
    lines: list[list[Word]]
    x_height: float


def tinted(ink: Field, tint: Field | float) -> Field:
    return 1 - (1 - ink) * (1 - tint)


def back(rng: np.random.Generator, scene: Scene, least_blur: float) -> Field:
    """Text on the other side of the paper. Its blur is in x-heights."""
    mirrored = np.roll(scene.target[:, ::-1], rng.integers(len(scene.target)), 0)
    return blur(mirrored, rng.uniform(least_blur, 0.2) * scene.x_height)


def _wear(rng: np.random.Generator, scene: Scene) -> None:
    """Spread or starve the ink, and roughen its edges, as presses and copiers do."""
    soft = blur(scene.printed, rng.uniform(0.03, 0.09) * scene.x_height)
    threshold, slope = rng.uniform(0.2, 0.5) * float(soft.max()) + 0.02, rng.uniform(2, 5)
    spread = np.clip((soft - threshold) * slope + 0.5, 0, 1) * np.minimum(1, soft * 10)
    scene.target = np.maximum(scene.target, (scene.target + spread) / 2)
    rough = noise(rng, soft.shape, rng.uniform(0.1, 0.3) * scene.x_height) * rng.uniform(0, 0.2)
    rough += noise(rng, soft.shape, 1.5 * scene.x_height) * rng.uniform(0, 0.2)
    scene.printed = np.clip((soft * (1 + rough) - threshold) * slope + 0.5, 0, 1)
    scene.printed *= np.minimum(1, soft * 10)


def _smudge(rng: np.random.Generator, scene: Scene) -> None:
    """A cloth ribbon or soft paper: grainy strokes in a haze that fills some of their counters."""
    shape, size = scene.printed.shape, scene.x_height
    haze = blur(scene.printed, rng.uniform(0.07, 0.18) * size) * rng.uniform(0.6, 1.7)
    haze *= np.clip(1 + noise(rng, shape, rng.uniform(0.4, 1.2) * size) * 0.35, 0, 2)
    grain = noise(rng, shape, rng.uniform(0.1, 0.35) * size) * rng.uniform(0.05, 0.22)
    ink = 1 - (1 - scene.printed * rng.uniform(0.45, 0.9)) * (1 - np.minimum(haze, 0.9))
    scene.printed = np.clip(ink * (1 + grain), 0, 1).astype(np.float32)


def _band(rng: np.random.Generator, scene: Scene) -> tuple[slice, slice]:
    """An area that covers whole lines, and begins at a word or at the edge."""
    first, last = sorted(rng.integers(len(scene.lines), size=2))
    margin = rng.uniform(0.1, 0.5) * scene.x_height
    top, bottom = scene.lines[first][0].top - margin, scene.lines[last][0].bottom + margin
    word = scene.lines[first][rng.integers(len(scene.lines[first]))]
    edge = max(0, int(word.left - 0.3 * scene.x_height))
    columns = [slice(None), slice(None), slice(edge, None), slice(edge)][rng.integers(4)]
    return slice(max(0, int(top)), max(0, int(bottom))), columns


def _filling(rng: np.random.Generator, scene: Scene, gone: list[Word]) -> Field | int:
    """Dots, handwriting or nothing, in place of these words."""
    shape, size, kind = scene.printed.shape, scene.x_height, rng.random()
    left, right, baseline = gone[0].left, gone[-1].right, gone[0].bottom - 0.45 * size
    if kind < 0.15:
        return leader(rng, shape, (left, baseline), right, size)
    if kind < 0.45 and right - left > 6 * size:
        return scrawl(rng, shape, (left + size, baseline), size) * (np.arange(shape[1]) < right)
    return 0


def _thin_out(rng: np.random.Generator, scene: Scene) -> None:
    """Make the fields of a form, by cutting lines short."""
    lines, fields = [], []
    for line in scene.lines:
        cut = int(rng.integers(len(line) + 1)) if rng.random() < 0.6 else len(line)
        kept, gone = (line[:cut], line[cut:]) if rng.random() < 0.7 else (line[-cut:], line[:-cut])
        if gone:
            above, below = 0.3 * scene.x_height, 0.1 * scene.x_height
            edges = (
                gone[0].top - above,
                gone[0].bottom + below,
                gone[0].left - 2,
                gone[-1].right + 2,
            )
            top, bottom, left, right = (max(0, round(edge)) for edge in edges)
            scene.printed[top:bottom, left:right] = scene.target[top:bottom, left:right] = 0
            fields.append(gone)
        lines += [kept] if kept else []
    for gone in fields:
        np.maximum(scene.printed, _filling(rng, scene, gone), out=scene.printed)
    scene.lines = lines


def _rules(rng: np.random.Generator, scene: Scene) -> None:
    """Underlines, table grids and boxes, solid or dotted."""
    height, width = scene.printed.shape
    drawn = np.zeros((height, width), np.float32)
    thickness = max(1, round(log_uniform(rng, 0.05, 0.42) * scene.x_height))
    drop, share = rng.uniform(-0.35, 0.5) * scene.x_height, rng.uniform(0.3, 1)
    for line in scene.lines:
        if rng.random() < share:
            first, last = sorted(rng.integers(len(line), size=2))
            span = slice(max(0, int(line[first].left)), max(0, int(line[last].right)))
            y = max(0, int(line[0].bottom + drop))
            drawn[y : y + thickness, span if rng.random() < 0.3 else slice(None)] = 1
    for y in rng.integers(height, size=8).tolist():  # blanks to fill in, and dividers
        left = max(0, int(rng.integers(-width // 3, width)))
        right = left + round(log_uniform(rng, 3.5, 30) * scene.x_height)
        thick = thickness if rng.random() < 0.8 else round(rng.uniform(0.3, 1) * scene.x_height)
        if scene.target[max(0, y - 2) : y + thick + 3, max(0, left - 4) : right + 4].sum() < 1:
            drawn[y : y + thick, left:right] = 1
    for x in rng.integers(width, size=rng.choice([0, 0, 4, 10])):
        rows = _band(rng, scene)[0] if rng.random() < 0.4 else slice(0, height)
        near = scene.target[rows, max(0, x - 3) : x + thickness + 3]
        if rows.stop - rows.start > 2.8 * scene.x_height and (
            near.sum() < 1 or rng.random() < 0.03
        ):
            drawn[rows, x : x + thickness] = 1
    if rng.random() < 0.15:
        period = rng.uniform(0.3, 0.8) * scene.x_height
        drawn *= np.add.outer(np.arange(height), np.arange(width)) % period < period / 2
    drawn *= np.clip(1 + noise(rng, drawn.shape, 4) * rng.uniform(0, 0.4), 0, 1)
    scene.printed = np.maximum(scene.printed, blur(drawn, 0.5) * min(1, rng.uniform(0.3, 1.5)))


def _panel(rng: np.random.Generator, scene: Scene) -> None:
    """Dark text on a tint or a dot screen, or light text on a dark bar."""
    area = _band(rng, scene)
    ink = scene.printed[area]
    if rng.random() < 0.45:
        ink[:] = rng.uniform(0.35, 1) * (1 - ink)
        return
    tint: Field | float = rng.uniform(0.05, 0.45)
    if rng.random() < 0.35:
        dots = noise(rng, scene.printed.shape, rng.uniform(1, 2.5))[area]
        tint = (dots > rng.uniform(0.7, 1.8)).astype(np.float32)
    ink[:] = tinted(ink, tint)


def _strokes(rng: np.random.Generator, shape: tuple[int, ...], count: int, bend: float) -> Field:
    """Pen strokes, stamp rings and engraved lines."""
    drawn = np.zeros(shape, np.uint8)
    for _ in range(count):
        heading = rng.uniform(0, 7) + np.cumsum(rng.normal(0, bend) + rng.normal(0, bend, 40))
        steps = np.stack([np.cos(heading), np.sin(heading)], 1) * rng.uniform(3, 9)
        path = (rng.uniform(0, shape[::-1]) + np.cumsum(steps, 0)).astype(np.int32)
        cv2.polylines(drawn, [path], False, 255, int(rng.integers(1, 4)), cv2.LINE_AA)
    return np.asarray(drawn / 255, np.float32)


def _picture(rng: np.random.Generator, scene: Scene) -> None:
    """Replace one side, or everything, with a photograph, its halftone, a drawing or a border."""
    shape = scene.printed.shape
    roughness = rng.uniform(0.4, 1)
    grains = (96, 40, 16, 7, 3)
    layers = [noise(rng, shape, grain) * roughness**n for n, grain in enumerate(grains)]
    field = np.tanh(np.sum(layers, 0) * log_uniform(rng, 0.2, 4))
    picture = np.clip(rng.uniform(0, 1) + field * rng.uniform(0, 0.6), 0, 1)
    if rng.random() < _HALFTONES:
        picture = halftoned(rng, picture)
    elif rng.random() < 0.3:
        picture = np.maximum(picture * 0.3, _strokes(rng, shape, int(rng.integers(10, 90)), 0.1))
    left, right = np.clip(rng.integers(-shape[1], shape[1]) + np.array([0, shape[1]]), 0, shape[1])
    scene.printed[:, left:right], scene.target[:, left:right] = picture[:, left:right], 0
    clear = ([w for w in line if w.right < left or w.left > right] for line in scene.lines)
    scene.lines = [line for line in clear if line]


def dress(rng: np.random.Generator, scene: Scene) -> None:
    """Age freshly rendered type and surround it."""
    shape = scene.printed.shape
    is_form = rng.random() < 0.2
    if rng.random() < 0.5:
        _wear(rng, scene)
    elif rng.random() < 0.35:
        _smudge(rng, scene)
    if is_form:
        _thin_out(rng, scene)
    if rng.random() < 0.25:  # an uneven ribbon
        fade = noise(rng, shape, rng.uniform(0.5, 3) * scene.x_height) * rng.uniform(0.05, 0.22)
        scene.printed *= np.clip(0.8 + fade, 0.25, 1)
    if scene.lines and rng.random() < 0.15:  # grey or coloured text among black
        scene.printed[_band(rng, scene)] *= rng.uniform(0.3, 0.8)
    if scene.lines and (is_form or rng.random() < 0.2):
        _rules(rng, scene)
    if scene.lines and rng.random() < 0.11:
        _panel(rng, scene)
    if rng.random() < 0.15:
        scene.printed = tinted(scene.printed, back(rng, scene, 0.06) * rng.uniform(0.05, 0.28))
    if rng.random() < (0.3 if is_form else 0.1):
        specks = noise(rng, shape, rng.uniform(1.5, 4)) > rng.uniform(2.3, 3.6)
        scene.printed = np.maximum(scene.printed, specks * np.float32(rng.uniform(0.4, 1)))
    if rng.random() < 0.04:
        scene.printed = np.maximum(
            scene.printed, _strokes(rng, shape, 2, 0.08) * rng.uniform(0.3, 1)
        )
    if rng.random() < _PICTURES:
        _picture(rng, scene)
