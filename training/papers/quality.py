"""The papers' measures of an enlargement."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytesseract
from PIL import Image
from rapidfuzz.distance import Levenshtein
from skimage.metrics import structural_similarity

from ocrmypdf_textsr.model import Model
from ocrmypdf_textsr.paper import Grey, Ink, to_grey
from ocrmypdf_textsr.tiles import run_tiled
from training.papers import texts


class Fidelity(NamedTuple):
    rmse: float
    psnr: float
    ssim: float


def rebuilt(model: Model | None, sharp: Ink) -> Grey:
    """What the model makes of the image's reduced twin; with no model, the image itself."""
    return run_tiled(model, texts.reduced(sharp, model.scale)) if model else to_grey(sharp)


def fidelity(image: Grey, sharp: Ink, border: int = 0) -> Fidelity:
    inner = np.s_[border : image.shape[0] - border, border : image.shape[1] - border]
    got, wanted = image[inner], to_grey(sharp)[inner]
    rmse = float(np.sqrt(np.square(got.astype(float) - wanted).mean()))
    ssim = structural_similarity(got, wanted, gaussian_weights=True, use_sample_covariance=False)
    return Fidelity(rmse, 20 * np.log10(255 / rmse) if rmse else np.nan, ssim)


def accuracy(images: list[Grey], truths: list[str]) -> float:
    """The percentage of characters that Tesseract reads right, by edit distance."""
    first, *rest = map(Image.fromarray, images)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pages.tif")
        first.save(path, save_all=True, append_images=rest, dpi=(texts.DPI,) * 2)
        pages = pytesseract.image_to_string(str(path), config="--psm 6").split("\f")
    read = (" ".join(page.split()) for page in pages)
    errors = sum(map(Levenshtein.distance, truths, read, strict=False))
    return 100 * (1 - errors / sum(map(len, truths)))
