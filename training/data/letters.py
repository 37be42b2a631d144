"""Cut a real scan into its letters, and set other text with them.

A few dozen scans hold few words, and a long run learns them by heart. Their ink is what is wanted.
"""

from collections import Counter, defaultdict
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ocrmypdf_textsr.paper import Grey, Ink, to_grey, to_ink
from training.data import corpus
from training.data.render import SHEET
from training.data.sheet import Sheet, Word
from training.data.texture import Field, resize

_INKED = 0.45
_UNLIKE = 0.2  # x-heights from a letter's usual size; further off, it is another type or a miscut
_COMMON, _FEWEST_CUTS, _FEWEST_LETTERS = 3, 250, 18


class _Sort(NamedTuple):
    """One printed letter with half of the gap on each side, and its ink's place in the line."""

    pixels: Grey
    width: int
    height: int
    lift: int


def _sorts(ink: Ink) -> list[_Sort]:
    """Cut a word at its blank columns."""
    marks = ink > _INKED
    edges = np.flatnonzero(np.diff(marks.any(axis=0), prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    if len(starts) < 2:
        return []
    side = int(np.median(starts[1:] - stops[:-1])) // 2
    cuts = [max(0, starts[0] - side), *(starts[1:] + stops[:-1]) // 2, stops[-1] + side]
    found = []
    for n, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True)):
        top, bottom = np.flatnonzero(marks[:, start:stop].any(axis=1))[[0, -1]]
        rows = slice(max(0, top - 2), min(len(ink), bottom + 3))
        pixels = to_grey(ink[rows, cuts[n] : cuts[n + 1]])
        found.append(_Sort(pixels, stop - start, bottom - top, len(ink) - rows.stop))
    return found


def _shape(sort: _Sort, x_height: float) -> Field:
    """A coarse picture of a letter at its own size, to tell it from others."""
    side, ink = round(2.2 * x_height), 1 - sort.pixels / np.float32(255)
    y, x = (np.argwhere(ink > _INKED).mean(axis=0) - side / 2).tolist()
    centred = cv2.warpAffine(ink, np.array([[1, 0, -x], [0, 1, -y]]), (side, side))
    return resize(np.asarray(centred), (14, 14)).ravel()


def _well_cut(cuts: list[tuple[str, _Sort]], x_height: float) -> NDArray[np.bool_]:
    """Whether each letter looks most like the others of its name, or they are too few to tell."""
    names = np.array([name for name, _ in cuts])
    shapes = np.array([_shape(sort, x_height) for _, sort in cuts])
    common = np.array([name for name, n in Counter(names).items() if n >= _COMMON])
    usual = np.array([np.median(shapes[names == name], axis=0) for name in common])
    differences = shapes[:, None] - usual
    distances = np.linalg.norm(differences, axis=2)
    nearest = common[distances.argmin(axis=1)]
    agrees: NDArray[np.bool_] = (nearest == names) | ~np.isin(names, common)
    return agrees


class TypeCase:
    """The letters of a scan that stand clear of their neighbours. False if too few do."""

    def __init__(self, scan: Sheet) -> None:
        self._x_height, ink = scan.x_height, to_ink(scan.pixels, scan.x_height)
        grain = np.quantile(ink[ink < _INKED], 0.8)
        ink = np.clip((ink - grain) / (1 - grain), 0, 1).astype(np.float32)
        words = [word for line in scan.lines for word in line]
        self._size = float(np.median([word.bottom - word.top for word in words]))
        cuts: list[tuple[str, _Sort]] = []
        owners = []
        for n, (text, *box) in enumerate(words):
            left, top, right, bottom = (max(0, round(edge)) for edge in box)
            sorts = _sorts(ink[top:bottom, max(0, left - 3) : right + 3])
            if len(sorts) == len(text) and abs(bottom - top - self._size) < _UNLIKE * self._size:
                cuts += zip(text, sorts, strict=True)
                owners += [n] * len(text)
        found = defaultdict(list)
        if len(cuts) >= _FEWEST_CUTS:
            # A broken letter and a joined pair leave the count right, and all between misnamed.
            miscut = np.array(owners)[~_well_cut(cuts, scan.x_height)]
            for name, sort in compress(cuts, ~np.isin(owners, miscut)):
                found[name].append(sort)
        self._sorts: dict[str, list[_Sort]] = {}
        for name, sorts in found.items():
            sizes = np.array([sort[1:] for sort in sorts])
            usual = np.quantile(sizes, 0.5, axis=0, method="lower")
            alike = list(compress(sorts, abs(sizes - usual).max(axis=1) < _UNLIKE * scan.x_height))
            if len(alike) >= (2 if name.islower() else 1):
                self._sorts[name] = [sort._replace(lift=usual[2]) for sort in alike]

    def __bool__(self) -> bool:
        return sum(letter.islower() for letter in self._sorts) >= _FEWEST_LETTERS

    def set_sheet(self, rng: np.random.Generator, language: str) -> Sheet:
        """Fill a sheet with those words of running text that these letters can spell."""
        unit, words = self._x_height, corpus.words(rng, language, 0.1)
        width, height = (round(side * unit) for side in SHEET)
        pixels, lines = np.full((height, width), 255, np.uint8), []
        space, squeeze = rng.uniform(0.7, 1.6) * unit, round(rng.uniform(0, 0.1) * unit)
        leading = round(self._size * rng.uniform(1.1, 1.6))
        for bottom in range(2 * leading, height - leading // 2, leading):
            x, line = round(unit / 2), []
            for text in (word for word in words if self._sorts.keys() >= set(word)):
                sorts = [self._sorts[c][rng.integers(len(self._sorts[c]))] for c in text]
                if (left := x) + sum(sort.pixels.shape[1] for sort in sorts) > width:
                    break
                for letter, *_, lift in sorts:
                    foot = bottom - lift + round(rng.normal(0, 0.02) * unit)
                    place = pixels[foot - len(letter) : foot, x : x + letter.shape[1]]
                    np.minimum(place, letter, out=place)
                    x += max(1, letter.shape[1] - squeeze)
                line.append(Word(text, left, bottom - self._size, x + squeeze, bottom))
                x += round(space)
            lines += [line] if line else []
        return Sheet(pixels, lines, unit)
