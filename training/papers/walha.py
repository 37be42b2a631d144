"""Learn coupled dictionaries: clustered as in Walha et al., or single as in Yang et al."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import KMeans
from tqdm import tqdm

from ocrmypdf_textsr.paper import Ink
from ocrmypdf_textsr.resampling import rescaled
from ocrmypdf_textsr.sparse.coder import describe, windows
from ocrmypdf_textsr.sparse.dictionaries import Coding, Dictionaries
from ocrmypdf_textsr.sparse.lasso import Lasso, Matrix

_ROUNDS = 12
_ROUND_PATCHES = 24  # for each atom
_EDGE = 0.3  # least length of a patch's description
_RIDGE = 0.1


@dataclass(frozen=True)
class SparseRecipe:
    coding: Coding = Coding()  # noqa: RUF009 (it is frozen)
    patches: int = 124_000
    atoms: int = 128
    least_cluster: float | None = 0.02
    """Smaller anomalous patterns, as a share of the patches, seed no cluster. None: one cluster."""
    damaged: bool = False
    """Learn from the reader's scans, not from clean characters."""
    joint_penalty: float = 0.4
    reading_steps: int = 0
    """Then train the high atoms through Tesseract's recogniser for this many batches."""


def edge_patches(
    rng: np.random.Generator, pairs: Iterable[tuple[Ink, Ink]], coding: Coding, each: int
) -> tuple[Matrix, Matrix]:
    """From (small, sharp) images: up to `each` descriptions apiece, and their sharp patches."""
    coding = replace(coding, stride=coding.scale)
    lows, highs = [], []
    for small, sharp in pairs:
        signals, means = describe(rescaled(small, coding.scale), coding)
        chosen = rng.permutation(np.flatnonzero(np.linalg.norm(signals, axis=1) > _EDGE))[:each]
        high = windows(sharp, coding)[chosen]
        level = high.mean(axis=1, keepdims=True)
        alike = np.abs(level - means[chosen])[:, 0] < 0.3  # not a picture, or a dark panel
        lows.append(signals[chosen[alike]])
        highs.append((high - level)[alike])
    return np.concatenate(lows), np.concatenate(highs)


def anomalous_patterns(points: Matrix, least: int) -> Matrix:
    """Mirkin's seeds: keep peeling off the group around the point furthest from the mean."""
    origin = points.mean(axis=0)
    remaining, seeds = points - origin, []
    while len(remaining) >= least:
        centre = remaining[np.einsum("ij,ij->i", remaining, remaining).argmax()]
        for _ in range(20):
            members = remaining @ centre >= centre @ centre / 2 - 1e-6
            centre, before = remaining[members].mean(axis=0), centre
            if np.allclose(centre, before, atol=1e-3):
                break
        if members.sum() >= least:
            seeds.append(centre + origin)
        remaining = remaining[~members]
    return np.array(seeds or [origin])


def _fitted(codes: Matrix, signals: Matrix, prior: Matrix) -> Matrix:
    """The atoms that best give `signals` from `codes`. Unused atoms stay at `prior`."""
    gram = codes.T @ codes + _RIDGE * np.eye(len(prior), dtype=np.float32)
    return np.asarray(np.linalg.solve(gram, codes.T @ signals + _RIDGE * prior), np.float32)


def _unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6), np.float32)


def coupled_dictionary(
    rng: np.random.Generator, low: Matrix, high: Matrix, recipe: SparseRecipe
) -> tuple[Matrix, Matrix]:
    """One dictionary over both halves side by side, so that they share each sparse code."""
    joint = np.hstack([low, high])
    atoms = _unit(rng.choice(joint, recipe.atoms, replace=len(joint) < recipe.atoms))
    for _ in range(_ROUNDS):
        sample = rng.choice(joint, _ROUND_PATCHES * recipe.atoms)
        atoms = _unit(_fitted(Lasso(atoms, recipe.joint_penalty)(sample, 25), sample, atoms))
    lengths = np.linalg.norm(atoms[:, : low.shape[1]], axis=1, keepdims=True).clip(0.1)
    low_atoms, high_atoms = np.hsplit(atoms / lengths, [low.shape[1]])
    return low_atoms, high_atoms


def learn(
    rng: np.random.Generator, low: Matrix, high: Matrix, recipe: SparseRecipe
) -> Dictionaries:
    """Cluster the patches by intelligent K-means, and learn a dictionary for each cluster."""
    centres, labels = low.mean(axis=0, keepdims=True), np.zeros(len(low), int)
    if recipe.least_cluster:
        sample = rng.choice(low, min(len(low), 40_000), replace=False)
        seeds = anomalous_patterns(sample, max(2, round(recipe.least_cluster * len(sample))))
        clusters = KMeans(len(seeds), init=seeds, n_init=1, max_iter=50).fit(sample)
        centres, labels = clusters.cluster_centers_, clusters.predict(low)
    halves = [
        coupled_dictionary(rng, low[labels == n], high[labels == n], recipe)
        for n in tqdm(range(len(centres)), "dictionaries", leave=False, disable=None)
    ]
    return Dictionaries(recipe.coding, centres, *map(np.array, zip(*halves, strict=True)))
