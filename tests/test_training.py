"""The training chain and the report, at toy size."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytesseract
import pytest
import torch
from PIL import Image

from ocrmypdf_textsr.jpeg import COSINES
from ocrmypdf_textsr.model import find_model, load_model
from ocrmypdf_textsr.paper import MAX_INK
from tests.conftest import command
from tests.pages import LINES, scan, sharp
from training import pages
from training.batches import pack
from training.corrector import Bounds
from training.data import fonts
from training.data.letters import TypeCase
from training.data.library import Library
from training.data.patches import SCALE, cut_patch
from training.data.render import render_sheet
from training.data.scans import corrected, read_scan
from training.losses import pull_on
from training.network import Reader
from training.recipes import RECIPES
from training.recogniser import Recogniser
from training.train import Trainer


def test_one_command_makes_a_model_even_under_tesseracts_thread_limit(tmp_path, ocr, scan75):
    (tmp_path / "scans").mkdir()
    scan(300).save(tmp_path / "scans" / "page.png")
    places = ["--runs", tmp_path, "--output", tmp_path, "--scans", f"eng={tmp_path / 'scans'}"]
    threads = os.environ | {"OMP_NUM_THREADS": "2", "OMP_THREAD_LIMIT": "1"}
    threads["OMP_WAIT_POLICY"] = "passive"  # other tests keep the cores busy
    changes = ("steps=2", "pixels_only_steps=1", "patches=4", "widths=[32,32,32]")
    shape = [f"--change={change}" for change in changes]
    done = command("training", "train", "tiny", *shape, *places, env=threads, timeout=120)
    assert done.returncode == 0, done.stderr
    assert "enlarging" in ocr(scan75, textsr_model=tmp_path / "tiny.onnx").messages


def test_a_resumed_run_is_the_same_run(tmp_path):
    recipe = replace(RECIPES["tiny"], steps=8, pixels_only_steps=3, decay_share=0.1)
    library = Library(recipe, {})
    whole = Trainer(recipe, library, tmp_path / "whole", "cpu")
    whole.run()
    Trainer(replace(recipe, steps=4), library, tmp_path / "parts", "cpu").run()
    resumed = Trainer(recipe, library, tmp_path / "parts", "cpu")
    assert resumed.step == 4
    resumed.run()
    assert all(map(torch.equal, whole.weights, resumed.weights, strict=True))


def test_a_run_that_diverges_stops_and_keeps_its_checkpoint(tmp_path):
    recipe = replace(RECIPES["tiny"], steps=1, patches=1)
    library = Library(recipe, {})
    Trainer(recipe, library, tmp_path, "cpu").run()
    saved = (tmp_path / "checkpoint.pt").read_bytes()
    with pytest.raises(SystemExit, match="diverged by step 3"):
        Trainer(replace(recipe, steps=3, learning_rate=1e30), library, tmp_path, "cpu").run()
    assert (tmp_path / "checkpoint.pt").read_bytes() == saved


@pytest.mark.parametrize("name", ["reader", "reader-bilevel", "reader-corrector"])
def test_the_bundled_weights_open_whole_and_may_grow(tmp_path, name):
    recipe, weights = replace(RECIPES[name], languages={}), Path(f"models/{name}.pt")
    library = Library(recipe, {})
    trainer = Trainer(replace(recipe, decoders=2), library, tmp_path, "cpu")
    trainer.start_from(weights)
    state = trainer.network.state_dict()
    assert all(torch.equal(state[key], w.float()) for key, w in torch.load(weights).items())
    with pytest.raises(SystemExit, match="raise the recipe's decoders"):
        Trainer(replace(recipe, decoders=0), library, tmp_path, "cpu").start_from(weights)


def test_a_reader_cannot_start_from_a_corrector(tmp_path):
    recipe = replace(RECIPES["reader"], languages={})
    trainer = Trainer(recipe, Library(recipe, {}), tmp_path, "cpu")
    with pytest.raises(SystemExit, match="another kind of network"):
        trainer.start_from(Path("models/reader-corrector.pt"))


def test_a_checkpoint_of_another_network_is_refused_and_kept(tmp_path):
    recipe = replace(RECIPES["tiny"], steps=1)
    library = Library(recipe, {})
    Trainer(recipe, library, tmp_path, "cpu").run()
    with pytest.raises(SystemExit, match="another network"):
        Trainer(replace(recipe, decoders=2), library, tmp_path, "cpu")
    assert Trainer(recipe, library, tmp_path, "cpu").step == 1


@pytest.mark.parametrize("blocks", [0, 3, 6])
def test_the_stated_halo_covers_all_that_a_pixel_depends_on(blocks):
    torch.manual_seed(0)
    network = Reader(replace(RECIPES["tiny"], word_blocks=blocks))
    for weight in network.parameters():
        torch.nn.init.uniform_(weight, 0.001, 0.01)
    for x in range(128, 132):
        ink = torch.ones(1, 1, 8, 256, requires_grad=True)
        network(ink)[0, 0, :, SCALE * x].sum().backward()
        assert (ink.grad[0, 0].nonzero()[:, 1] - x).abs().max() <= network.contract["halo"]


def test_a_new_corrector_learns_and_is_published_as_a_partner(tmp_path, monkeypatch):
    monkeypatch.setattr("training.train._EXPORT_BATCHES", 2)
    recipe = replace(RECIPES["tiny"], steps=3, damage={"jpeg": (1, 3, 4, 6)}, corrects="reader")
    trainer = Trainer(recipe, Library(recipe, {}), tmp_path, "cpu")
    trainer.run()
    assert trainer.network.evidence.weight.any()
    assert trainer.network.bounds.slack.any()
    trainer.publish(tmp_path / "own-corrector.onnx", tmp_path / "own-corrector.pt")
    assert load_model(shutil.copy(find_model(), tmp_path / "own.onnx")).corrector.alignment == 8


def test_bounded_errors_would_be_lost_in_jpeg():
    torch.manual_seed(0)
    steps = torch.rand(3, 1, 8, 8) + 0.01
    possible = Bounds()(guessed := torch.randn(3, 2, 16, 24), steps).detach()
    for top, left in np.ndindex(2, 3):
        block = np.s_[..., 8 * top : 8 * top + 8, 8 * left : 8 * left + 8]
        before, after = (maps[block].flatten(2).numpy() @ COSINES.T for maps in (guessed, possible))
        assert (abs(after) <= steps.flatten(2).numpy() / 2 + 1e-5).all()
        assert (before * after > 0).all()


def test_a_transcription_labels_only_words_with_one_counterpart():
    known = ["Un autre titre", "chez vos vacances dans un château de Normandie"]
    read = "chez vos vacences dans un chäteau deNormandie".split()
    labels = corrected(read, known)
    assert [labels.get(n) for n in (2, 4, 6)] == ["vacances", "un", None]
    assert corrected(["nothing", "alike"], known) == {}


def test_new_text_in_a_scans_own_letters_reads_as_labelled(tmp_path):
    rng = np.random.default_rng(0)
    page = render_sheet(rng, "eng", (2400, 1600), "Liberation Mono")
    Image.fromarray(page.pixels).save(tmp_path / "page.png")
    case = TypeCase(read_scan(tmp_path / "page.png", "eng"))
    assert case
    sheet = case.set_sheet(rng, "fra")
    labels = [word.text for line in sheet.lines for word in line]
    read = pytesseract.image_to_string(Image.fromarray(sheet.pixels), "fra", "--psm 6").split()
    assert len(labels) > 10
    assert np.isin(labels, read).mean() > 0.8


def test_a_scan_with_few_letters_sets_no_text():
    assert not TypeCase(render_sheet(np.random.default_rng(0), "eng", (600, 150), "Go"))


def test_the_differentiable_recogniser_reads_as_tesseract_does():
    recogniser = Recogniser("eng")
    line = sharp().crop((140, 120, 1750, 208))
    line = line.resize(
        (line.width * recogniser.height // line.height, recogniser.height), Image.LANCZOS
    )
    _, log_probs = recogniser(1 - torch.tensor(np.asarray(line))[None, None] / 255)
    path = log_probs[:, 0].argmax(-1).unique_consecutive().tolist()
    read = [code for code in path if code != recogniser.blank]
    assert read in (recogniser.encode(LINES[0]), recogniser.encode(LINES[0] + " "))


@pytest.mark.parametrize("language", RECIPES["reader"].languages)
def test_every_language_gives_patches_with_their_words_on_ink(language):
    rng = np.random.default_rng(0)
    sheet = render_sheet(rng, language)
    patches = [cut_patch(rng, sheet, False, RECIPES["reader"].damage) for _ in range(20)]
    inked = []
    for patch in patches:
        assert patch.target.shape == tuple(SCALE * side for side in patch.ink.shape)
        assert 0 <= patch.ink.min() <= patch.ink.max() <= MAX_INK
        for _, *box in (word for line in patch.lines for word in line):
            left, top, right, bottom = np.maximum(box, 0).astype(int)
            inked.append(patch.target[top : bottom + 1, left : right + 1].max() > 0.3)
    assert np.mean(inked) > 0.95


@pytest.mark.parametrize("kind", RECIPES["reader"].damage)
@pytest.mark.parametrize("share", [0, 1])
def test_only_a_harmed_patch_differs_from_its_twin_and_then_shows_the_same_text(kind, share):
    rng, damage = np.random.default_rng(1), {kind: (1, 5, 6, 9)}
    sheet = render_sheet(rng, "eng", family="Liberation Sans")
    patches = [cut_patch(rng, sheet, False, damage, harmed_share=share) for _ in range(40)]
    assert all(np.isfinite(patch.ink).all() for patch in patches)
    differing = np.mean([(patch.ink != patch.unharmed).any() for patch in patches])
    assert differing > 0.8 if share else differing == 0
    likeness = [np.corrcoef(p.ink.ravel(), p.unharmed.ravel())[0, 1] for p in patches if p.lines]
    assert np.median(likeness) > 0.7


def test_a_self_taught_run_learns_from_harm_alone_and_resumes_with_its_teacher(tmp_path):
    recipe = replace(RECIPES["tiny"], steps=2, self_taught=True, harmed_share=1, decay_share=0.1)
    torch.save(Reader(recipe).state_dict(), weights := tmp_path / "first.pt")

    def started(folder, **changes):
        own = replace(recipe, **changes)
        trainer = Trainer(own, Library(own, {}), tmp_path / folder, "cpu")
        trainer.start_from(weights)
        return trainer

    calm, harmed = started("calm", harmed_share=0), started("harmed")
    assert calm.learn(calm.batches[0])[0] == pytest.approx(0.01)  # the loss's floor
    assert harmed.learn(harmed.batches[0])[0] > 0.012
    started("parts", steps=1).run()
    for trainer in (whole := started("whole"), resumed := started("parts")):
        trainer.run()
    assert all(map(torch.equal, whole.weights, resumed.weights, strict=True))
    with pytest.raises(SystemExit, match="needs --start-from"):
        Trainer(recipe, Library(recipe, {}), tmp_path / "untaught", "cpu").run()


def test_the_reading_loss_prefers_the_target_and_can_bring_back_lost_ink():
    rng, recipe, recogniser = np.random.default_rng(0), RECIPES["reader"], Recogniser("eng")
    sheet = render_sheet(rng, "eng", family="Liberation Sans")
    patches = [cut_patch(rng, sheet, False, recipe.damage, plain=True) for _ in range(4)]
    batch = pack(rng, "eng", patches, recogniser)
    right, lost = (batch.target / 255).requires_grad_(), torch.full(batch.target.shape, -0.5)

    def pull(enlarged, **changes):
        return pull_on(enlarged, batch, recogniser, replace(recipe, **changes))

    gradient, (_, ctc) = pull(lost.requires_grad_())
    assert pull(right)[1][1] < ctc / 5
    through_reading = gradient - pull(lost, reading_pull=0)[0]
    assert through_reading.min() < 0
    assert through_reading.max() <= 0


def test_held_out_fonts_are_not_trained_on():
    for names in (*fonts.FAMILIES.values(), *fonts.TEX_FAMILIES.values()):
        assert not set(fonts.HELD_OUT) & set(names)


def test_the_report_compares_settings_on_generated_pages(tmp_path):
    pages.write_pages(tmp_path / "pages", 1, [])
    assert {path.parent.name for path in tmp_path.rglob("*.pdf")} == {
        *pages.CASES,
        *pages.CLOSE_SET_CASES,
        pages.HARMED_CASE,
        *(f"{kind}{dpi}" for kind in pages.LAYOUTS for dpi in pages.LAYOUT_DPIS),
    }
    (folder := tmp_path / "letters").mkdir()
    for name in ("sample.pdf", "sample.txt"):
        shutil.copy(Path("examples", name), folder)
    done = command("training", "report", folder, "--output", tmp_path)
    rows = [row.split(" | ") for row in done.stdout.splitlines()[2:]]
    word_errors = {row[1]: float(row[2]) for row in rows}
    assert word_errors["reader"] < word_errors["oversample"] < word_errors["plain"]
    assert Image.open(tmp_path / "report.png").width > 500
