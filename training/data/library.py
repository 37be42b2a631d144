"""All the sheets of a training run, kept on disk so that later runs start at once."""

import zlib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from training.data.render import render_sheet
from training.data.scans import read_scan
from training.data.sheet import Sheet

Scans = list[tuple[str, Path]]
"""Folders of real scans, each with its Tesseract language."""

_SUFFIXES = {".bmp", ".jpg", ".jpeg", ".png", ".tif", ".tiff"}


def image_files(folder: Path) -> list[Path]:
    """The images in a folder."""
    found = sorted(path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES)
    if not found:
        raise SystemExit(f"{folder} holds no images")
    return found


def _make(path: Path, language: str, scan: Path | None) -> None:
    rng = np.random.default_rng(zlib.crc32(path.name.encode()))
    (read_scan(scan, language) if scan else render_sheet(rng, language)).save(path)


class Library:
    """Rendered and scanned sheets by language. A rendered sheet depends only on its name."""

    def __init__(self, folder: Path, counts: dict[str, int], scans: Scans, workers: int) -> None:
        self.rendered: dict[str, list[Path]] = {
            language: [folder / "rendered" / f"{language}-{n}.json" for n in range(count)]
            for language, count in counts.items()
        }
        self.scanned: dict[str, list[Path]] = defaultdict(list)
        jobs: list[tuple[Path, str, Path | None]] = []
        for language, source in scans:
            for scan in image_files(source):
                path = folder / "scanned" / f"{language}-{scan.name}.json"
                self.scanned[language].append(path)
                jobs.append((path, language, scan))
        jobs += [(path, code, None) for code, paths in self.rendered.items() for path in paths]
        if missing := [job for job in jobs if not job[0].exists()]:
            with ProcessPoolExecutor(workers) as pool:
                made = pool.map(_make, *zip(*missing, strict=True), chunksize=4)
                list(tqdm(made, "sheets", len(missing)))
        self._load = cache(Sheet.load)

    def choose(self, rng: np.random.Generator, language: str, scanned: bool) -> Sheet:
        paths = (self.scanned if scanned else self.rendered)[language]
        return self._load(paths[rng.integers(len(paths))])
