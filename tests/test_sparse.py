"""Sparse coding, and the plugin without ONNX Runtime."""

import json
import os
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Lasso as ReferenceLasso

from ocrmypdf_textsr.model import ModelError, find_model, load_model
from ocrmypdf_textsr.paper import to_ink
from ocrmypdf_textsr.resampling import rescaled
from ocrmypdf_textsr.rules import erase_rules
from ocrmypdf_textsr.sparse.coder import SparseCoder
from ocrmypdf_textsr.sparse.dictionaries import Coding
from ocrmypdf_textsr.sparse.lasso import Lasso
from ocrmypdf_textsr.tiles import run_tiled
from tests.conftest import command
from tests.pages import Page, joined, scan
from training.papers import texts, walha
from training.papers.quality import fidelity, rebuilt


@given(st.integers(0, 1000), st.floats(0.05, 0.5))
def test_the_solver_agrees_with_scikit_learn(seed, penalty):
    rng = np.random.default_rng(seed)
    atoms, signals = rng.standard_normal((40, 25), np.float32), rng.standard_normal((3, 25), "f")
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    reference = ReferenceLasso(penalty / 25, fit_intercept=False, tol=1e-9, max_iter=100_000)
    wanted = reference.fit(atoms.T.astype(float), signals.T.astype(float)).coef_
    assert Lasso(atoms, penalty)(signals, 1500) == pytest.approx(wanted, abs=5e-3)


def test_intelligent_k_means_finds_how_many_clusters_there_are():
    rng = np.random.default_rng(0)
    centres = 10 * np.eye(6, dtype=np.float32)[:5]
    points = np.vstack([centre + rng.normal(0, 0.3, (100, 6)) for centre in centres])
    seeds = walha.anomalous_patterns(np.vstack([points, [[0, 0, 0, 0, 0, 90]]]), least=10)
    assert sorted(seeds.argmax(axis=1)) == [0, 1, 2, 3, 4]


@pytest.fixture(scope="module", params=[False, True], ids=["clustered", "gradients"])
def dictionaries(request):
    rng = np.random.default_rng(0)
    coding = Coding(gradients=request.param, iterations=15, projections=2)
    sharp = texts.paragraph(texts.TEST_TEXTS[0], texts.TIMES, 10)
    low, high = walha.edge_patches(rng, [(texts.reduced(sharp, 2), sharp)], coding, 4000)
    recipe = walha.SparseRecipe(coding, atoms=24, least_cluster=None if request.param else 0.08)
    return walha.learn(rng, low, high, recipe)


def test_learned_dictionaries_beat_bicubic_after_a_round_trip(dictionaries, tmp_path):
    dictionaries.save(tmp_path / "own.npz")
    sharp = texts.paragraph(texts.TEST_TEXTS[1], texts.TIMES, 10)
    bicubic = (255.5 - 255 * rescaled(texts.reduced(sharp, 2), 2).clip(0, 1)).astype(np.uint8)
    ours = rebuilt(load_model(tmp_path / "own.npz"), sharp)
    assert fidelity(ours, sharp).psnr > fidelity(bicubic, sharp).psnr + 1


def test_back_projection_makes_the_result_shrink_to_its_input(dictionaries):
    small = texts.reduced(texts.paragraph("Mix the flour", texts.ARIAL, 10), 2)
    coding = replace(dictionaries.coding, projections=15, smoothing=0)
    large = SparseCoder(replace(dictionaries, coding=coding))(small)
    assert rescaled(large, 1 / 2) == pytest.approx(small, abs=0.01)


def test_the_papers_setting_has_no_seams(dictionaries):
    small = texts.reduced(texts.paragraph(texts.TEST_TEXTS[2], texts.ARIAL, 10), 2)[:, :120]
    model = SparseCoder(dictionaries)
    assert np.abs(run_tiled(model, small, 40).astype(int) - run_tiled(model, small)).max() <= 1


def test_a_file_without_the_optional_settings_is_the_same_model(dictionaries, tmp_path):
    dictionaries.save(tmp_path / "full.npz")
    members = dict(np.load(tmp_path / "full.npz"))
    settings = json.loads(str(members["settings"]))
    del settings["residual"]
    np.savez(tmp_path / "short.npz", **members | {"settings": json.dumps(settings)})
    ink = np.random.default_rng(0).random((20, 20), np.float32)
    assert np.array_equal(*(load_model(tmp_path / name)(ink) for name in ("full.npz", "short.npz")))


def test_rules_go_and_text_stays():
    text = to_ink(np.asarray(scan()), 4.5)
    ruled = text.copy()
    ruled[28::29], ruled[:, [10, 232]] = 0.8, 0.8
    erase_rules(ruled, 4.5)
    assert np.abs(ruled - text).max() < 0.5
    assert ruled.sum() == pytest.approx(text.sum(), rel=0.1)


def test_a_dark_panel_is_no_rule():
    ink = np.zeros((60, 200), np.float32)
    ink[20:36] = 1
    erase_rules(erased := ink.copy(), 5)
    assert np.array_equal(erased, ink)


class Trap:
    def __reduce__(self):
        return os.mkdir, (os.environ["TRAP"],)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"low": np.zeros((2, 2, 2))}, "do not fit"),
        ({"settings": json.dumps({"format": 2})}, "format is 2"),
        ({"high": np.array([Trap()])}, "allow_pickle"),
        (None, "not a zip file"),
    ],
)
def test_a_malformed_file_is_refused_by_name_and_runs_no_code(tmp_path, monkeypatch, change, cause):
    monkeypatch.setenv("TRAP", str(tmp_path / "sprung"))
    if change:
        np.savez(tmp_path / "odd.npz", **dict(np.load(find_model("sparse"))) | change)
    else:
        (tmp_path / "odd.npz").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ModelError, match=f"odd.npz.*{cause}"):
        load_model(tmp_path / "odd.npz")
    assert not (tmp_path / "sprung").exists()


def test_without_onnx_runtime_the_plugin_says_so_once_and_uses_sparse_coding(tmp_path):
    for name in ("onnxruntime", "torch"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('no wheel')")
    blocked = os.environ | {"PYTHONPATH": str(tmp_path)}
    pdf = joined([Page().draw(scan()), Page().draw(scan())], tmp_path / "in.pdf")
    plugin = ("ocrmypdf", "--plugin", "ocrmypdf_textsr", pdf, tmp_path / "out.pdf")
    done = command(*plugin, "-j2", "--no-use-threads", "--sidecar", "-", env=blocked)
    assert done.stderr.count("using sparse coding") == 1
    assert done.stdout.count("seventeen crates") == 2
    refused = command(*plugin, "--textsr-model", "reader", env=blocked)
    assert (refused.returncode, "no wheel" in refused.stderr) == (1, True)
