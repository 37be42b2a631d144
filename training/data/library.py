"""Where a run's sheets come from: fonts, real scans, and the letters of real scans."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from training.data import corpus
from training.data.letters import TypeCase
from training.data.patches import Patch, cut_patch
from training.data.render import render_sheet
from training.data.scans import read_scan
from training.data.sheet import Sheet
from training.recipes import Recipe

Scans = list[tuple[str, Path]]
"""Folders of real scans, each with its Tesseract language."""

_SUFFIXES = {".bmp", ".jpg", ".jpeg", ".png", ".tif", ".tiff"}
_PATCHES_OF_A_SHEET = 12


def image_files(folder: Path) -> list[Path]:
    """The images in a folder."""
    found = sorted(path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES)
    if not found:
        raise SystemExit(f"{folder} holds no images")
    return found


def _label(path: Path, scan: Path, language: str) -> None:
    read_scan(scan, language).save(path)


def load_scans(folder: Path, scans: Scans) -> dict[str, list[Sheet]]:
    """Real scans by language. Their words are kept in `folder`, so later runs start at once."""
    jobs = [
        (folder / f"{language}-{scan.name}.json", scan, language)
        for language, source in scans
        for scan in image_files(source)
    ]
    if missing := [job for job in jobs if not job[0].exists()]:
        with ProcessPoolExecutor() as pool:
            list(tqdm(pool.map(_label, *zip(*missing, strict=True)), "scans", len(missing)))
    sheets = defaultdict(list)
    for path, _, language in jobs:
        sheets[language].append(Sheet.load(path))
    return sheets


class Library:
    """Draws patches as a recipe asks. Rendered text is new each time."""

    def __init__(self, recipe: Recipe, scans: dict[str, list[Sheet]]) -> None:
        self._recipe, self._scans = recipe, scans
        latin = [sheet for code in corpus.LATIN for sheet in scans.get(code, [])]
        self._cases = [case for case in map(TypeCase, latin) if case]

    def _sheet(self, rng: np.random.Generator, language: str) -> tuple[Sheet, bool]:
        """A sheet, and whether its ink is real."""
        recipe = self._recipe
        if (scans := self._scans.get(language)) and rng.random() < recipe.scanned_share:
            return scans[rng.integers(len(scans))], True
        if self._cases and language in corpus.LATIN and rng.random() < recipe.reset_share:
            return self._cases[rng.integers(len(self._cases))].set_sheet(rng, language), True
        return render_sheet(rng, language, tex_fonts=recipe.tex_fonts), False

    def draw(
        self, rng: np.random.Generator, count: int, plain: bool = False
    ) -> tuple[str, list[Patch]]:
        """A language, and `count` patches in it."""
        shares = self._recipe.languages
        language = str(rng.choice(list(shares), p=list(shares.values())))
        sheets = [self._sheet(rng, language) for _ in range(0, count, _PATCHES_OF_A_SHEET)]
        chosen, recipe = islice(cycle(sheets), count), self._recipe
        return language, [
            cut_patch(rng, *sheet, recipe.damage, plain, recipe.harmed_share) for sheet in chosen
        ]
