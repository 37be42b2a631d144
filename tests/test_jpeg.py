"""Finding JPEG's grid and quantiser in a scan, and drawing small print again with their help."""

import shutil

import img2pdf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ocrmypdf_textsr import ModelError, enlarge
from ocrmypdf_textsr.correcting import run_corrected
from ocrmypdf_textsr.jpeg import find_quantiser, steps_in_ink
from ocrmypdf_textsr.model import find_model, identify_model, load_model
from ocrmypdf_textsr.network import Network
from ocrmypdf_textsr.paper import to_ink
from ocrmypdf_textsr.tiles import run_on_marks
from tests.pages import bilevel, encoded, saved, scan

pytestmark = pytest.mark.sidecar_only


@pytest.fixture
def alone(tmp_path):
    """The reader without its partners."""
    return shutil.copy(find_model("reader"), tmp_path / "alone.onnx")


@given(st.integers(25, 80), st.integers(0, 9), st.integers(0, 9), st.sampled_from([1, 0.8]))
def test_the_quantiser_is_found_after_cropping(quality, top, left, paper):
    image = saved(scan().point(lambda level: level * paper), quality)
    found = find_quantiser(np.asarray(image)[top:, left:])
    assert (found.top, found.left) == (-top % 8, -left % 8)
    assert found.steps.tolist() == pytest.approx(image.quantization[0], rel=0.1)


def test_the_quantiser_turns_with_the_page():
    image = saved(scan(), 60)
    found = find_quantiser(np.rot90(np.asarray(image), -1))
    assert (found.top, found.left) == (0, image.height % 8)
    assert found.steps.reshape(8, 8).T.ravel().tolist() == image.quantization[0]


@pytest.mark.parametrize("size", [(1, 1), (23, 500), (24, 24), (300, 200)])
def test_other_pixels_have_no_quantiser(size):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, size, np.uint8))
    text = scan().crop((0, 0, *size))
    for image in (noise, text, bilevel(text), Image.new("L", size, 255), Image.new("L", size)):
        assert find_quantiser(np.asarray(image.convert("L"))) is None


def test_steps_count_for_more_in_faint_print():
    steps = np.ones(64, np.float32)
    black = np.asarray(scan(150))
    usual, faint = (steps_in_ink(steps, g, to_ink(g, 9)) for g in (black, black // 2 + 128))
    assert faint == pytest.approx(2 * usual, rel=0.05)


def test_only_small_print_in_a_coarse_jpeg_is_corrected(alone):
    def is_corrected(image):
        return enlarge(image).tobytes() != enlarge(image, model=alone).tobytes()

    assert is_corrected(saved(scan(60), 60))
    assert not any(map(is_corrected, (scan(60), saved(scan(60), 92), saved(scan(150), 60))))


@pytest.mark.parametrize("crop", [0, 3])
def test_correcting_comes_nearer_to_the_scan_before_jpeg(crop):
    before, after = (np.asarray(image)[crop:, crop:] for image in (scan(60), saved(scan(60), 50)))
    model, ink = load_model(), to_ink(after, 3.6)
    wanted = run_on_marks(model, to_ink(before, 3.6)).astype(float)
    corrected, drafted = run_corrected(model, ink, after, 3.6), run_on_marks(model, ink)
    assert (corrected - wanted).std() < 0.95 * (drafted - wanted).std()


@pytest.mark.parametrize(("dpi", "is_doubtful"), [(60, True), (120, False)])
def test_only_a_doubtful_draft_is_drawn_again(monkeypatch, dpi, is_doubtful):
    model, run, hinted = load_model(), Network.__call__, []
    assert model.corrector

    def watched(network, ink, **hints):
        hinted.append(bool(hints))
        return run(network, ink, **hints)

    monkeypatch.setattr(Network, "__call__", watched)
    grey = np.asarray(saved(scan(dpi), 50))
    run_corrected(model, to_ink(grey, 6), grey, 6)
    assert any(hinted) == is_doubtful


def test_correcting_saves_words(ocr, alone, tmp_path):
    small = encoded(scan(60), "JPEG", quality=40, dpi=(60, 60))
    (path := tmp_path / "in.pdf").write_bytes(img2pdf.convert(small))
    assert ocr(path).error < 0.9 * ocr(path, textsr_model=alone).error


def test_a_partner_that_is_no_corrector_is_refused_by_name(alone):
    before = identify_model(alone)
    shutil.copy(find_model("peyrard-mlp"), partner := alone.with_stem("alone-corrector"))
    with pytest.raises(ModelError, match=r"alone-corrector\.onnx.*scale must be 3"):
        enlarge(saved(scan(), 60), model=alone)
    assert identify_model(alone) != before
    with pytest.raises(ModelError, match="draft"):
        load_model(shutil.copy(find_model("reader").with_stem("reader-corrector"), partner))
