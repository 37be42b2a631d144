"""`python -m training.speed`: time and memory of each interface, on small and large inputs."""

import io
import os
import subprocess
import sysconfig
import tempfile
import time
from contextlib import closing
from pathlib import Path

import img2pdf
import numpy as np
import psutil
from PIL import Image

from ocrmypdf_textsr import enlarge
from ocrmypdf_textsr.batch.options import Options
from ocrmypdf_textsr.batch.records import Records
from training.data.render import render_sheet

_PLUGIN = "--plugin ocrmypdf_textsr"
_SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
_FINISHED_FILES = 100_000


def _scan(width: int, height: int) -> Image.Image:
    """Dense text at 100 dpi, inside margins of an inch."""
    sheet = render_sheet(np.random.default_rng(1), "eng", (2000, 500), "PT Serif").pixels
    block = np.asarray(Image.fromarray(sheet).reduce(4))
    text = np.pad(block, ((0, height), (0, width)), "wrap")[: height - 200, : width - 200]
    return Image.fromarray(np.pad(text, 100, constant_values=255))


def _write(name: str, page: Image.Image, count: int = 1) -> None:
    page.save(stream := io.BytesIO(), "JPEG", dpi=(100, 100))
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(img2pdf.convert([stream.getvalue()] * count))


def _run(command: str) -> None:
    """Print the command's seconds, and the peak memory of its own process."""
    began = time.monotonic()
    program, *arguments = command.split()
    script = Path(sysconfig.get_path("scripts"), program)
    process, megabytes = psutil.Popen([script, *arguments], **_SILENT), 0
    while process.poll() is None:
        megabytes = max(megabytes, process.memory_info().rss >> 20)
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"'{command}' exited with {process.returncode}")
    print(f"| `{command}` | {time.monotonic() - began:.1f} | {megabytes} |", flush=True)


def _finished_batch(source: Path, target: Path) -> None:
    source.mkdir()
    target.mkdir()
    fingerprint = Options.checked([], sidecars=False, reports=False).fingerprint
    with closing(Records(target)) as records:
        for name in (f"{n}.pdf" for n in range(_FINISHED_FILES)):
            (source / name).touch()
            (target / name).touch()
            records.done(name, f"0 {(source / name).stat().st_mtime_ns} {fingerprint}", 0, 1)


def measure() -> None:
    letter, slip = _scan(850, 1100), _scan(500, 260)
    enlarge(slip)
    began = time.process_time()
    enlarge(letter)
    print(f"enlarge() on a Letter page: {time.process_time() - began:.2f} s\n")
    print("| Command | Seconds | Peak MB |\n|---|--:|--:|")

    _write("a0.pdf", _scan(3311, 4681))
    _write("letter.pdf", letter)
    _write("letters100.pdf", letter, 100)
    letter.save("letter.png", dpi=(100, 100))
    for count in (20, 200):
        _write(f"slips{count}.pdf", slip, count)
    for n in range(20):
        _write(f"slips/{n}.pdf", slip)
    _finished_batch(Path("finished"), Path("finished-out"))

    fixed = "ocrmypdf -j1 -O0 --output-type pdf"
    for own in ("", _PLUGIN):
        _run(f"{fixed} --tesseract-timeout 0.1 {own} a0.pdf out.pdf")
    for count in (20, 200):
        _run(f"{fixed} {_PLUGIN} slips{count}.pdf out.pdf")
    _run("textsr batch -j1 slips slips-out")
    _run("textsr batch finished finished-out")
    _run("textsr inspect letter.pdf")
    _run("textsr inspect letters100.pdf")
    _run("textsr upscale letter.png out.png")
    _run("textsr compare letter.pdf")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure()
