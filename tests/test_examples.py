"""Every example, run as its docstring says."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path

import ocrmypdf
import pytest
import yaml
from ocrmypdf.pdfa import file_claims_pdfa

from tests.conftest import Result, command
from tests.pages import Page, scan, sharp
from tests.test_batch import start, until

PAPERLESS = Path("examples/paperless")


@pytest.mark.newest_only
def test_demo():
    plain, best, ours = map(int, re.findall(r"(\d+) % word error", command("examples.demo").stdout))
    assert ours < best < plain


def test_python_api(scan75, tmp_path):
    command("examples.python_api", scan75, tmp_path / "out.pdf")
    assert "seventeen crates" in Result(tmp_path / "out.pdf", "", []).layer()


@pytest.mark.newest_only
def test_pytesseract(tmp_path):
    scan().save(tmp_path / "in.png")
    assert "seventeen crates" in command("examples.with_pytesseract", tmp_path / "in.png").stdout


@pytest.mark.newest_only
def test_watched_folder(scan75, tmp_path):
    (tmp_path / "inbox").mkdir()
    with ExitStack() as stack:
        start(stack, "examples.watched_folder", tmp_path / "inbox", tmp_path / "outbox", 0.2)
        shutil.copy(scan75, tmp_path / "inbox" / "new.pdf")
        until((tmp_path / "outbox" / "new.pdf").exists)
    assert "seventeen crates" in Result(tmp_path / "outbox" / "new.pdf", "", []).layer()


@pytest.mark.parametrize("mode", [{}, {"force_ocr": True}, {"image_dpi": 75}], ids=str)
def test_paperless_arguments(tmp_path, mode):
    """Those of its defaults, of its second attempt, and for an image."""
    crooked = scan(page=sharp().rotate(1, 3, fillcolor=255))
    source = Page().draw(crooked).save(tmp_path / "in.pdf")
    if "image_dpi" in mode:
        crooked.save(source := tmp_path / "in.png")
    service = yaml.safe_load((PAPERLESS / "docker-compose.override.yml").read_text())["services"]
    ocrmypdf.ocr(
        input_file_or_options=source,
        output_file=tmp_path / "archive.pdf",
        sidecar=tmp_path / "sidecar.txt",
        use_threads=True,
        jobs=1,
        language="eng",
        output_type="pdfa",
        color_conversion_strategy="RGB",
        progress_bar=False,
        clean=True,
        deskew=True,
        rotate_pages=True,
        rotate_pages_threshold=12,
        **mode,
        **json.loads(service["webserver"]["environment"]["PAPERLESS_OCR_USER_ARGS"]),
    )
    assert Result(None, (tmp_path / "sidecar.txt").read_text(), []).error < 2.5
    assert file_claims_pdfa(tmp_path / "archive.pdf")["pass"]


@pytest.mark.newest_only
def test_paperless_start_up_script_installs_the_mounted_wheel(tmp_path):
    with zipfile.ZipFile(tmp_path / "ocrmypdf_textsr-0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("marker.py", "")
        about = "ocrmypdf_textsr-0.dist-info"
        wheel.writestr(
            f"{about}/METADATA", "Metadata-Version: 2.1\nName: ocrmypdf-textsr\nVersion: 0"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
    own = {
        "TEXTSR_WHEELS": str(tmp_path),
        "PIP_TARGET": str(tmp_path / "site"),
        "PIP_NO_INDEX": "1",
    }
    own["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(
        ["sh", PAPERLESS / "init" / "install-textsr.sh"], env=os.environ | own, check=True
    )
    assert (tmp_path / "site" / "marker.py").exists()
