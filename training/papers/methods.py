"""Every configuration in the two papers by name, and how to train one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from threadpoolctl import threadpool_limits

from ocrmypdf_textsr.paper import Ink
from ocrmypdf_textsr.sparse.dictionaries import Coding
from training.atoms import tuned_for_reading
from training.data.library import Library, image_files
from training.data.patches import SCALE
from training.export import export
from training.papers import peyrard, texts, walha
from training.papers.peyrard import ConvNet, Mlp
from training.papers.walha import SparseRecipe


@dataclass(frozen=True)
class NetworkRecipe:
    build: Callable[..., peyrard.Predictor]
    scale: int = 2
    patches: int = 120_000
    epochs: int = 5
    learning_rate: float = 0.01
    natural: bool = False
    """Learn from a folder of photographs, not from text."""


MLP_LAYERS = ((10, 10), (10, 50), (50, 50), (50, 100), (50, 150), (100, 150), (100, 200))
CONVNET_MAPS = (2, 4, 8, 12, 16, 20, 24, 28, 32, 40)

NETWORKS = {
    **{f"mlp-{a}-{b}": NetworkRecipe(partial(Mlp, a, b)) for a, b in MLP_LAYERS},
    **{f"cnn-{maps}": NetworkRecipe(partial(ConvNet, maps)) for maps in CONVNET_MAPS},
    "cnn-dense": NetworkRecipe(partial(ConvNet, 20, dense=True), learning_rate=0.002),
    **{
        f"natural-{side}": NetworkRecipe(
            partial(ConvNet, 20, side=side, gain=12), patches=182_000, epochs=8, natural=True
        )
        for side in (7, 9)
    },
}
NETWORKS |= {"peyrard-mlp": NETWORKS["mlp-100-150"], "peyrard-cnn": NETWORKS["cnn-32"]}

DICTIONARIES = {
    "yang-2010": SparseRecipe(Coding(gradients=True, smoothing=0), atoms=512, least_cluster=None),
    "walha-2012": SparseRecipe(atoms=512, least_cluster=None),
    "clustered": SparseRecipe(),
    "clustered-nearest": SparseRecipe(Coding(candidates=1)),
    "sparse": SparseRecipe(
        Coding(SCALE, 18, 6, 0.08, 10, candidates=1, flat=0.4, projections=0, smoothing=0),
        patches=200_000,
        atoms=64,
        least_cluster=0.0007,
        damaged=True,
        reading_steps=300,
    ),
}


def file_name(name: str) -> str:
    return f"{name}.npz" if name in DICTIONARIES else f"{name}.onnx"


def luminance(path: Path, scale: int) -> Ink:
    """The BT.601 luma on which photographs are scored, cut to a multiple of `scale`."""
    grey = np.asarray(Image.open(path).convert("RGB").convert("F"), np.float32)
    height, width = (side - side % scale for side in grey.shape)
    return np.asarray((16 + grey[:height, :width] * 219 / 255).round() / 255, np.float32)


def train_network(recipe: NetworkRecipe, path: Path, photographs: Path | None) -> None:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)  # the batches are too small to share
    if not recipe.natural:
        images = list(texts.training_paragraphs(rng))
    elif photographs:
        images = [luminance(file, recipe.scale) for file in image_files(photographs)]
    else:
        raise SystemExit("This recipe needs --photographs")
    predictor = recipe.build(scale=recipe.scale)
    inputs, targets = peyrard.training_pairs(rng, images, predictor, recipe.patches // len(images))
    peyrard.fit(predictor, inputs, targets, recipe.epochs, recipe.learning_rate)
    network = peyrard.WholeImage(predictor)
    checks = [texts.reduced(image, recipe.scale)[:16, :24] for image in images[:3]]
    export(network, [{"ink": ink} for ink in checks], path, network.contract)


def train_dictionaries(recipe: SparseRecipe, path: Path, library: Library | None = None) -> None:
    rng, each = np.random.default_rng(0), 100
    if library:
        draws = (library.draw(rng, 2, plain=True)[1] for _ in range(recipe.patches // each // 2))
        pairs = [(patch.ink, patch.target) for patches in draws for patch in patches]
    else:
        images = texts.character_images(rng)
        pairs = [(texts.reduced(sharp, recipe.coding.scale), sharp) for sharp in images]
    low, high = walha.edge_patches(rng, pairs, recipe.coding, each)
    chosen = rng.permutation(len(low))[: recipe.patches]
    with threadpool_limits(1):
        dictionaries = walha.learn(rng, low[chosen], high[chosen], recipe)
        if library and recipe.reading_steps:
            dictionaries = tuned_for_reading(rng, dictionaries, library, recipe.reading_steps)
    dictionaries.save(path)
