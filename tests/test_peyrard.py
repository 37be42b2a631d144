"""The networks of Peyrard et al. are the ones in their tables."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from ocrmypdf_textsr.model import load_model
from ocrmypdf_textsr.resampling import Interpolation, rescaled
from training.export import export
from training.papers import methods, peyrard, published, texts
from training.papers.quality import accuracy, fidelity, rebuilt

WEIGHTS = {name: row[0] for name, row in published.PEYRARD_SIZES.items()}


@pytest.mark.parametrize(("name", "count"), (WEIGHTS | {"natural-7": 7434}).items())
def test_weight_count(name, count):
    assert peyrard.weight_count(methods.NETWORKS[name].build()) == count


def test_each_c2_map_hears_one_c1_map_or_one_pair():
    network = peyrard.ConvNet(4)
    heard = []
    for n in range(network.outputs):
        network.zero_grad()
        network.output.weight.data = torch.eye(network.outputs)[[n] * 4]
        network(torch.randn(9, 9, 3)).sum().backward()
        heard.append(tuple(network.c1.grad.abs().sum(1).nonzero().ravel().tolist()))
    pairs = [(i, j) for i in range(4) for j in range(i + 1, 4)]
    assert sorted(heard) == sorted([(n,) for n in range(4)] * 2 + pairs)


@pytest.mark.parametrize(
    ("name", "scale"),
    [("mlp-10-10", 2), ("cnn-4", 2), ("cnn-4", 3), ("natural-7", 4), ("cnn-dense", 2)],
)
def test_whole_image_on_onnx_runtime_equals_patch_by_patch(tmp_path, name, scale):
    torch.manual_seed(0)
    predictor = methods.NETWORKS[name].build(scale=scale)
    ink = np.random.default_rng(0).random((7, 10), np.float32)
    network = peyrard.WholeImage(predictor)
    export(network, [{"ink": ink}], tmp_path / "own.onnx", network.contract)

    side, margin = predictor.side, predictor.side // 2
    padded = np.pad(ink, margin, "edge")
    wanted = rescaled(padded, scale)[margin * scale :, margin * scale :].copy()
    for y, x in np.ndindex(ink.shape):
        patch = (padded[y : y + side, x : x + side] - ink[y, x]) * 255 / 256
        detail = predictor(torch.from_numpy(patch)[..., None]).detach().numpy() * 100 / 255
        wanted[y * scale :, x * scale :][:scale, :scale] += detail.reshape(scale, scale)
    got = load_model(tmp_path / "own.onnx")(ink)
    assert got == pytest.approx(wanted[: 7 * scale, : 10 * scale], abs=1e-4)


@pytest.mark.parametrize("scale", [3, 4])
def test_other_scales_can_be_trained(tmp_path, scale):
    recipe = replace(methods.NETWORKS["mlp-50-50"], scale=scale, patches=30_000, epochs=2)
    methods.train_network(recipe, tmp_path / "own.onnx", None)
    sharp = texts.paragraph(texts.TEST_TEXTS[0], texts.ARIAL, 12)
    bicubic = rebuilt(Interpolation(scale, Image.Resampling.BICUBIC), sharp)
    ours = rebuilt(load_model(tmp_path / "own.onnx"), sharp)
    assert fidelity(ours, sharp).psnr > fidelity(bicubic, sharp).psnr + 0.5


@pytest.mark.parametrize("name", ["peyrard-mlp", "peyrard-cnn"])
def test_the_bundled_networks_gain_on_the_papers_kind_of_text(name):
    text = texts.TEST_TEXTS[3]
    sharp = texts.paragraph(text, texts.ARIAL, 10)
    bicubic = rebuilt(Interpolation(2, Image.Resampling.BICUBIC), sharp)
    ours = rebuilt(load_model(name), sharp)
    assert fidelity(ours, sharp).psnr > fidelity(bicubic, sharp).psnr + 6
    assert accuracy([ours], [text]) > 97
