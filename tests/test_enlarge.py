"""The pixel pipeline and the Python API."""

import io
import shutil

import numpy as np
import onnx
import pytesseract
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import ocrmypdf_textsr
from ocrmypdf_textsr import ModelError, Reason
from ocrmypdf_textsr.measure import measure_text
from ocrmypdf_textsr.model import find_model, identify_model, load_model
from ocrmypdf_textsr.paper import to_grey, to_ink
from ocrmypdf_textsr.resampling import Interpolation
from ocrmypdf_textsr.restore import capped_size
from ocrmypdf_textsr.scoring import errors
from ocrmypdf_textsr.tiles import run_on_marks, run_tiled
from tests.pages import TEXT, bilevel, encoded, font, scan, sharp

sides = st.integers(1, 130)


@pytest.mark.parametrize(
    ("name", "most"), [("reader", 130), ("sparse", 60), ("peyrard-mlp", 60), ("peyrard-cnn", 30)]
)
@given(sides, sides, st.integers(16, 90))
def test_tiled_equals_whole(name, most, height, width, tile):
    model = load_model(name)
    height, width, tile = (-(-n * most // 130) for n in (height, width, tile))
    ink = np.random.default_rng(tile).random((height, width), np.float32)
    padded = np.pad(ink, [(0, -side % model.alignment) for side in ink.shape])
    whole = to_grey(model(padded))[: height * model.scale, : width * model.scale]
    assert np.abs(run_tiled(model, ink, tile).astype(int) - whole).max() <= 1


@given(sides, sides, st.sampled_from(["1", "L", "P", "RGB", "RGBA", "CMYK", "I;16"]), st.booleans())
def test_any_image_is_enlarged_over_the_same_area(width, height, mode, keep_look):
    image = scan().crop((15, 10, 15 + width, 10 + height)).convert(mode)
    image.info["dpi"] = (75, 75)
    result = ocrmypdf_textsr.enlarge(image, when="always", keep_look=keep_look)
    assert result.width > width
    assert np.divide(result.size, result.info["dpi"]) == pytest.approx((width / 75, height / 75))


@given(st.integers(0, 60), st.integers(0, 60))
def test_ink_stays_in_place(left, top):
    page = Image.new("L", (301, 211), 255)
    page.paste(scan(), (left, top))

    def extent(image):
        box = image.point(lambda level: 255 * (level < 170)).getbbox()
        return np.divide(box, image.size * 2) * (page.size * 2)

    assert extent(ocrmypdf_textsr.enlarge(page)) == pytest.approx(extent(page), abs=1.5)


@given(st.integers(55, 400), st.booleans())
def test_text_height_is_the_x_height(dpi, sideways):
    grey = np.asarray(scan(dpi))
    x_height = 0.459 * 9.5 * dpi / 72
    assert measure_text(grey.T if sideways else grey) == (
        pytest.approx(x_height, rel=0.15, abs=0.8),
        sideways,
    )


@given(st.floats(1, 1e6), st.floats(1, 1e6))
def test_capped_size_keeps_every_limit(width, height):
    across, down = capped_size(width, height, 1e6, 5000)
    assert 1 <= min(across, down) <= max(across, down) <= 5000
    assert across * down <= 1e6


@pytest.mark.parametrize("points", [9.5, 24, 60])
def test_skipping_paper_and_rules_skips_no_letter(points):
    page = sharp().copy()
    ImageDraw.Draw(page).rectangle((0, 0, 1920, 640), 255)
    ImageDraw.Draw(page).text((100, 560), "HILL 1", 0, font(points), anchor="ls")
    ink = to_ink(np.asarray(scan(page=page)), 4.5)
    skipping, whole = (run(Interpolation(), ink) for run in (run_on_marks, run_tiled))
    assert (skipping[whole < 128] < 160).all()


def test_strokes_made_of_separate_dots_are_not_skipped_as_specks():
    dots = np.asarray(scan(50)) < 170
    ink = np.kron(dots, [[1, 0], [0, 0]]).astype(np.float32)
    skipping, whole = (run(Interpolation(), ink) for run in (run_on_marks, run_tiled))
    assert (skipping[whole < 128] < 160).mean() > 0.99


@given(st.integers(0, 10_000))
def test_cutting_through_frames_and_sideways_lines_moves_no_pixel(seed):
    rng = np.random.default_rng(seed)
    ink = np.zeros(rng.integers(20, 900, 2), np.float32)
    for _ in range(12):
        top, left = rng.integers(np.subtract(ink.shape, 9))
        height, width = rng.permutation([9, rng.integers(9, 600)])
        area = ink[top : top + height, left : left + width]
        area[:] = rng.random(area.shape)
    skipping, whole = (run(Interpolation(), ink) for run in (run_on_marks, run_tiled))
    assert np.abs(skipping.astype(int) - whole)[whole < 128].max() <= 1


def test_a_frame_does_not_send_the_paper_inside_it_through_the_model():
    ink, seen = np.random.default_rng(0).random((800, 600), np.float32), []
    ink[8:-8, 8:-8] = 0

    class Counting(Interpolation):
        def __call__(self, piece):
            seen.append(piece.size)
            return super().__call__(piece)

    run_on_marks(Counting(), ink)
    assert np.count_nonzero(ink) <= sum(seen) < 0.15 * ink.size


@pytest.mark.parametrize("dpi", [100, 300])
def test_slanting_rules_are_not_taken_for_tiny_text(dpi):
    page = Image.new("L", (sharp().width, 3000), 255)
    page.paste(sharp())
    for y in range(sharp().height, page.height, 110):
        ImageDraw.Draw(page).line((0, y, page.width, y + 35), 0, 10)
    ruled, bare = (measure_text(np.asarray(scan(dpi, page=p))).height for p in (page, sharp()))
    assert ruled == pytest.approx(bare, rel=0.1)


@given(st.integers(0, 90), st.integers(0, 90))
def test_a_model_gets_blocks_on_the_grid_that_it_states(top, left):
    ink = np.zeros((150, 150), np.float32)
    ink[top : top + 40, left : left + 40] = np.random.default_rng(0).uniform(0.1, 1, (40, 40))
    corners = []

    class Watching(Interpolation):
        def __call__(self, piece):
            corners.append(np.argwhere(piece)[0])
            return super().__call__(piece)

    run_on_marks(Watching(alignment=8), ink)
    assert (corners[-1] % 8).tolist() == [top % 8, left % 8]


def test_a_partner_beside_a_model_takes_only_its_bilevel_scans(tmp_path):
    shutil.copy(find_model("reader"), alone := tmp_path / "alone.onnx")
    shutil.copy(alone, paired := tmp_path / "own.onnx")
    shutil.copy(find_model("peyrard-mlp"), partner := tmp_path / "own-bilevel.onnx")

    def result(image, model):
        return ocrmypdf_textsr.enlarge(image, model=model, when="always").tobytes()

    grey, bits = scan(100), bilevel(scan(100))
    assert result(bits, paired) == result(bits, partner) != result(bits, alone)
    for other in (grey, grey.point(lambda level: level * 0.9).convert("1")):
        assert result(other, paired) == result(other, alone)
    assert identify_model(paired)["sha256"] != identify_model(alone)["sha256"]


def test_pytesseract_reads_the_result():
    text = pytesseract.image_to_string(ocrmypdf_textsr.enlarge(scan()))
    assert errors(TEXT, text)["word"].percent < 2.5


def test_an_image_that_needs_nothing_comes_back_itself():
    image = scan(300)
    assert ocrmypdf_textsr.plan(image).reason is Reason.LARGE_TEXT
    assert ocrmypdf_textsr.enlarge(image) is image


def test_exif_rotation_and_16_bits_change_nothing():
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = Image.open(io.BytesIO(encoded(scan().rotate(90, expand=True), "PNG", exif=exif)))
    deep = Image.fromarray(np.asarray(scan(), np.uint16) * 257)
    plain = ocrmypdf_textsr.enlarge(scan()).tobytes()
    assert ocrmypdf_textsr.enlarge(turned).tobytes() == plain
    assert ocrmypdf_textsr.enlarge(deep).tobytes() == plain


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("textsr.format", "99", "format is 99"),
        ("textsr.scale", "2", "does not enlarge by 2"),
        ("textsr.halo", "-1", "halo must be"),
    ],
)
def test_a_model_that_breaks_its_contract_is_refused_by_name(tmp_path, key, value, cause):
    model = onnx.load(find_model("reader"))
    next(entry for entry in model.metadata_props if entry.key == key).value = value
    onnx.save(model, tmp_path / "odd.onnx")
    with pytest.raises(ModelError, match=f"odd.onnx.*{cause}"):
        ocrmypdf_textsr.enlarge(scan(), model=tmp_path / "odd.onnx")
