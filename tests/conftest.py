import itertools
import logging
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import ocrmypdf
import pikepdf
import pypdfium2
import pytest
from hypothesis import settings
from typer.testing import CliRunner

from ocrmypdf_textsr.scoring import errors
from ocrmypdf_textsr.tools.cli import app
from tests.pages import TEXT, Page, centre_of, scan

# Both: with only the limit, torch shares out work to threads that never start.
os.environ["OMP_THREAD_LIMIT"] = os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@dataclass
class Result:
    pdf: Path
    text: str
    log: list[logging.LogRecord]

    @property
    def error(self):
        return errors(TEXT, self.text)["word"].percent

    @property
    def messages(self):
        return "\n".join(record.getMessage() for record in self.log)

    def images(self):
        with pikepdf.open(self.pdf) as pdf:
            streams = (item for item in pdf.objects if isinstance(item, pikepdf.Stream))
            found = [item for item in streams if item.get("/Subtype") == "/Image"]
            return sorted((int(i.Width), int(i.Height), i.read_raw_bytes()) for i in found)

    def layer(self):
        return pypdfium2.PdfDocument(self.pdf)[0].get_textpage().get_text_range()

    def assert_on_ink(self, place=lambda x, y: (x * 230.4, (1 - y) * 144), within=3.5):
        """`place` maps a fraction of the scan, from its top left, to PDF user space."""
        text = pypdfium2.PdfDocument(self.pdf)[0].get_textpage()
        for word in ("harbour", "crates", "balance", "voyage"):
            start, count = text.search(word).get_next()
            boxes = [text.get_charbox(n, loose=True) for n in range(start, start + count)]
            left, bottom, right, top = zip(*boxes, strict=True)
            found = (min(left) + max(right)) / 2, (min(bottom) + max(top)) / 2
            assert found == pytest.approx(place(*centre_of(word)), abs=within), word


@pytest.fixture
def ocr(request, tmp_path, caplog):
    """Run the real OCRmyPDF on a Page or a file. The plugin must not warn unless told it may."""
    numbers = itertools.count()
    kind = "none" if request.node.get_closest_marker("sidecar_only") else "pdf"

    def run(source, plugin=True, plugins=(), warns=False, **options):
        stem = tmp_path / str(next(numbers))
        if isinstance(source, Page):
            source = source.save(stem.with_suffix(".in.pdf"))
        out, sidecar = stem.with_suffix(".pdf"), stem.with_suffix(".txt")
        options = {"output_type": kind, "optimize": 0, "jobs": 1, "progress_bar": False} | options
        out = os.devnull if options["output_type"] == "none" else out
        caplog.clear()
        with caplog.at_level(logging.INFO, "ocrmypdf.textsr"):
            plugins = [*plugins, *["ocrmypdf_textsr"] * plugin]
            assert ocrmypdf.ocr(source, out, sidecar=sidecar, plugins=plugins, **options) == 0
        log = [record for record in caplog.records if record.name == "ocrmypdf.textsr"]
        assert any(record.levelno >= logging.WARNING for record in log) == warns, caplog.text
        return Result(out, sidecar.read_text(), log)

    return run


@pytest.fixture
def scan75(tmp_path):
    return Page().draw(scan()).save(tmp_path / "scan75.pdf")


def command(module, *arguments, **options):
    arguments = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(arguments, capture_output=True, **{"text": True} | options)


def textsr(*arguments):
    """The command, run in this process."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
