"""Cut a training pair from a sheet."""

from copy import deepcopy
from dataclasses import dataclass

import cv2
import numpy as np

from ocrmypdf_textsr.paper import MAX_INK, Grey, Ink, to_ink
from training.data import damage, mishaps
from training.data.blemishes import BLEMISHES
from training.data.scene import Scene, dress
from training.data.sheet import Sheet, Word
from training.data.texture import Field, log_uniform, noise, resize, warp
from training.recipes import Damage

SCALE = 3
SHAPE = (64, 160)
_FINE = (SHAPE[0] * SCALE, SHAPE[1] * SCALE)
_HARMED_GROWTH = 1.3  # the smallest type would be past saving
_SCANNERS = {
    "grey": damage.grey_scan,
    "jpeg": damage.raw_scan,
    "bilevel": damage.bilevel_scan,
    "fax": damage.fax,
    "reduced": damage.reduced_copy,
}


@dataclass(frozen=True)
class Patch:
    """`lines` holds the words that lie wholly inside `target`, in its pixels."""

    ink: Ink
    target: Ink
    lines: list[list[Word]]
    unharmed: Ink
    """`ink` without its blemish or mishap, if it has one. For the `jpeg` kind, without JPEG."""
    grey: Grey
    """The scan behind `ink`."""


def _moved(lines: list[list[Word]], matrix: Field) -> list[list[Word]]:
    """Carry words through a scaling or a slight turn, keeping those that touch the patch."""
    (xx, xy, dx), (yx, yy, dy) = matrix.tolist()
    result = []
    for line in lines:
        words = []
        for text, left, top, right, bottom in line:
            x, y = xy * (top + bottom) / 2 + dx, yx * (left + right) / 2 + dy
            word = Word(text, xx * left + x, yy * top + y, xx * right + x, yy * bottom + y)
            if word.right > 0 and word.left < _FINE[1] and word.bottom > 0 and word.top < _FINE[0]:
                words.append(word)
        if words:
            result.append(words)
    return result


def _crop(
    rng: np.random.Generator, sheet: Sheet, x_height: float
) -> tuple[Field, list[list[Word]]]:
    """Lightness around a random word, scaled so that its text is `x_height` tall."""
    zoom = x_height / sheet.x_height
    stretch = log_uniform(rng, 0.82, 1.15) if rng.random() < 0.5 else 1
    height, width = round(_FINE[0] / zoom), round(_FINE[1] / zoom / stretch)
    line = sheet.lines[rng.integers(len(sheet.lines))]
    word = line[rng.integers(len(line))]
    margin = round(sheet.x_height * (8 if rng.random() < 0.1 else 0))
    top, left = (
        int(np.clip(at - size * rng.uniform(0.1, 0.7), -margin, max(0, whole - size) + margin))
        for at, size, whole in zip(
            (word.top, word.left), (height, width), sheet.pixels.shape, strict=True
        )
    )
    inside = sheet.pixels[max(top, 0) : max(top + height, 1), max(left, 0) : max(left + width, 1)]
    window = np.full((height, width), np.quantile(sheet.pixels[::16, ::16], 0.75), np.float32)
    area = window[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]]
    area[:] = inside[: area.shape[0], : area.shape[1]]
    across, down = _FINE[1] / width, _FINE[0] / height
    matrix = np.array([[across, 0, -left * across], [0, down, -top * down]], np.float32)
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return np.clip(resize(window, _FINE, method) / 255, 0, 1), _moved(sheet.lines, matrix)


def _bent(rng: np.random.Generator, light: Field, x_height: float) -> Field:
    """Make each letter differ a little, so that no font or scan can be learnt by heart."""
    reach, grain = rng.uniform(0.01, 0.045) * x_height, rng.uniform(0.5, 1.2) * x_height
    y, x = (axis + noise(rng, _FINE, grain) * reach for axis in np.indices(_FINE, np.float32))
    bent = cv2.remap(light, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(bent, np.float32)


def _skew(rng: np.random.Generator, scene: Scene) -> None:
    matrix = cv2.getRotationMatrix2D((_FINE[1] / 2, _FINE[0] / 2), rng.normal(0, 1.2), 1)
    scene.printed, scene.target = (
        np.clip(warp(ink, matrix), 0, 1) for ink in (scene.printed, scene.target)
    )
    scene.lines = _moved(scene.lines, np.asarray(matrix, np.float32))


def _turn(rng: np.random.Generator, scene: Scene) -> None:
    """Sideways or upside-down text, which should come through as it is."""
    side, turns = _FINE[0], int(rng.integers(1, 4))
    left = rng.integers(_FINE[1] - side)
    for ink in (scene.printed, scene.target):
        ink[:, left : left + side] = np.rot90(ink[:, left : left + side].copy(), turns)
    scene.lines = []


def _scans(rng: np.random.Generator, scene: Scene, kind: str, harmed: bool) -> list[Grey]:
    """The scan; if it has some rare harm, then also the same scan without."""
    twin, scanner = deepcopy(rng), _SCANNERS[kind]
    grey = scanner(rng, (1 - scene.printed).astype(np.float32), SHAPE)
    if not harmed:
        return [grey]
    later = mishaps.OF_GREY if kind == "grey" else [mishaps.specked]
    if (n := rng.integers(len(later) + len(BLEMISHES))) < len(later):
        return [later[n](rng, grey, scene.x_height / SCALE), grey]
    printed = BLEMISHES[n - len(later)](rng, scene)
    return [scanner(twin, (1 - printed).astype(np.float32), SHAPE), grey]


def cut_patch(
    rng: np.random.Generator,
    sheet: Sheet,
    scanned: bool,
    kinds: Damage,
    plain: bool = False,
    harmed_share: float = 0,
) -> Patch:
    """A damaged view of part of the sheet, and what the network should make of it.

    With `plain`, it is a grey scan of bare text.
    """
    shares = [share for share, *_ in kinds.values()]
    kind = "grey" if plain else str(rng.choice(list(kinds), p=shares))
    body_height = x_height = float(np.exp(rng.triangular(*np.log(kinds[kind][1:]))))
    if harmed := not plain and rng.random() < harmed_share:
        body_height = x_height = min(x_height * _HARMED_GROWTH, kinds[kind][-1])
    if not scanned and rng.random() < 0.05:  # a headline above smaller text
        x_height = log_uniform(rng, 10, 36)
    light, lines = _crop(rng, sheet, x_height * SCALE)
    if rng.random() < 0.5:
        light = _bent(rng, light, x_height * SCALE)

    scene = Scene(1 - light, 1 - light, lines, x_height * SCALE)
    if scanned:
        ink = to_ink((light * 255).astype(np.uint8), scene.x_height)
        scene.target = np.clip((ink - 0.17) / 0.72, 0, 1)
    else:
        scene.target = np.minimum(1, scene.target / max(0.6, float(scene.target.max())))
        if not plain:
            dress(rng, scene)
        scene.printed *= rng.uniform(0.5, 1) if rng.random() < 0.4 else 1
    if rng.random() < 0.4:
        _skew(rng, scene)
    if rng.random() < 0.04:
        _turn(rng, scene)

    scans = _scans(rng, scene, kind, harmed)
    if kind == "jpeg":
        scans = [damage.coarse_jpeg(rng, scans[0]), scans[0]]
    # A page's ordinary print is seldom exactly as dark as this patch's.
    gain = 1 if kind in {"bilevel", "fax"} else log_uniform(rng, 0.7, 1.2)
    measured = body_height * log_uniform(rng, 0.8, 1.4)
    inks = [np.minimum(to_ink(grey, measured) * gain, MAX_INK) for grey in scans]
    whole = (
        [w for w in line if min(w.left, w.top) > -1 and w.right < _FINE[1] and w.bottom < _FINE[0]]
        for line in scene.lines
    )
    target = scene.target.astype(np.float32)
    return Patch(inks[0], target, list(filter(None, whole)), inks[-1], scans[0])
