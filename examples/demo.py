"""Read the bundled 60 dpi sample with and without the plugin."""

import subprocess
import sys
import tempfile
from pathlib import Path

from ocrmypdf_textsr.scoring import errors

SAMPLE = Path(__file__).with_name("sample.pdf")
SETTINGS = {
    "OCRmyPDF alone": [],
    "OCRmyPDF at its best": ["--oversample", "300", "--rasterizer", "ghostscript"],
    "With the plugin": ["--plugin", "ocrmypdf_textsr"],
}

truth = SAMPLE.with_suffix(".txt").read_text(encoding="utf-8")
for name, options in SETTINGS.items():
    with tempfile.TemporaryDirectory() as folder:
        command = ["ocrmypdf", "-q", "--sidecar", "-", *options, str(SAMPLE), f"{folder}/out.pdf"]
        text = subprocess.check_output([sys.executable, "-m", *command], encoding="utf-8")
    print(f"== {name}: {errors(truth, text)['word'].percent:.0f} % word error ==\n{text.strip()}\n")
