"""What scanners, fax machines and encoders do to a page. Input is lightness from 0 to 1."""

import cv2
import numpy as np
from PIL import Image

from ocrmypdf_textsr.paper import Grey
from training.data.texture import Field, blur, log_uniform, noise, resize, warp


def _to_bytes(light: Field) -> Grey:
    return np.asarray(np.clip(light * 255 + 0.5, 0, 255), np.uint8)


def _threshold(rng: np.random.Generator, light: Field) -> Field:
    paper, ink = float(np.quantile(light[::2, ::2], 0.9)), min(float(light.min()), 0.5)
    light = (light - ink) / max(paper - ink, 0.2)
    if rng.random() < 0.08:
        return np.asarray(Image.fromarray(_to_bytes(light * 1.1)).convert("1"), np.float32)
    jitter = noise(rng, light.shape) * log_uniform(rng, 0.005, 0.07)
    return (light + jitter > rng.uniform(0.5, 0.78)).astype(np.float32)


def bilevel_scan(rng: np.random.Generator, light: Field, shape: tuple[int, int]) -> Grey:
    """A black-and-white scan."""
    soft = blur(light, rng.uniform(0, 0.45) * len(light) / shape[0])
    return _to_bytes(_threshold(rng, resize(soft, shape)))


def fax(rng: np.random.Generator, light: Field, shape: tuple[int, int]) -> Grey:
    """A black-and-white scan with doubled columns, which are then averaged in pairs."""
    columns = round(shape[1] * rng.choice([2, 204 / 98]))
    bits = bilevel_scan(rng, light, (shape[0], columns)) > 0
    return _to_bytes(resize(bits.astype(np.float32), shape))


def reduced_copy(rng: np.random.Generator, light: Field, shape: tuple[int, int]) -> Grey:
    """A finer bilevel scan or fax, later shrunk to grey by a good or a careless resampler."""
    rows = rng.uniform(1.05, 1.3) if rng.random() < 0.3 else rng.uniform(2, 3)
    fine = (round(shape[0] * rows), round(shape[1] * rng.uniform(2, 3)))
    bits = _threshold(rng, resize(blur(light, rng.uniform(0, 1.2)), fine))
    method = cv2.INTER_AREA if rng.random() < 0.6 else cv2.INTER_LINEAR
    return _to_bytes(resize(bits, shape, method))


def _coded(grey: Grey, quality: int) -> Grey:
    _, encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)


def coarse_jpeg(rng: np.random.Generator, grey: Grey) -> Grey:
    """As a corrector meets it: always on the network's own grid."""
    return _coded(grey, int(rng.triangular(25, 63, 82)))


def jpeg(rng: np.random.Generator, grey: Grey, quality: int) -> Grey:
    # Unless a page was cropped or turned, its blocks lie on the network's own grid.
    down, right = (0, 0) if rng.random() < 0.75 else rng.integers(8, size=2).tolist()
    return _coded(np.pad(grey, ((down, 0), (right, 0)), "edge"), quality)[down:, right:]


def raw_scan(rng: np.random.Generator, light: Field, shape: tuple[int, int]) -> Grey:
    """Optical blur, sampling, uneven paper, sharpening and sensor noise."""
    soft = blur(light, rng.triangular(0, 0.3, 0.65) * len(light) / shape[0])
    if rng.random() < 0.5:
        small = resize(soft, shape)
    else:
        kernel = int(rng.choice([Image.Resampling.LANCZOS, Image.Resampling.BICUBIC]))
        small = np.asarray(Image.fromarray(soft).resize(shape[::-1], kernel))
    small = np.clip(small, 0, 1) ** log_uniform(rng, 0.8, 1.25)
    if rng.random() < 0.6:
        mottle = noise(rng, shape, rng.uniform(4, 80)) * rng.uniform(0, 0.025)
        small = small * (rng.uniform(0.65, 1.02) + mottle)
    if rng.random() < 0.06:  # turned by a fraction of a degree after scanning
        centre = (shape[1] / 2, shape[0] / 2)
        turn = cv2.getRotationMatrix2D(centre, rng.uniform(0.3, 0.7), 1)
        for matrix in (turn, cv2.invertAffineTransform(turn)):
            small = warp(small, matrix)
    if rng.random() < 0.12:
        small = small + (small - blur(small, 1)) * rng.uniform(0.2, 1)
    return _to_bytes(small + noise(rng, shape) * log_uniform(rng, 0.002, 0.025))


def grey_scan(rng: np.random.Generator, light: Field, shape: tuple[int, int]) -> Grey:
    """A raw scan, most often saved as a JPEG."""
    grey = raw_scan(rng, light, shape)
    return grey if rng.random() < 0.15 else jpeg(rng, grey, int(rng.triangular(32, 73, 96)))
