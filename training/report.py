"""Measure OCR errors and CPU time through the real `ocrmypdf` command."""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import pytesseract
from matplotlib.figure import Figure
from ocrmypdf.pdfinfo import PdfInfo
from tqdm import tqdm

from ocrmypdf_textsr.scoring import Rate, errors

BASELINES = {
    "plain": [],
    "oversample": ["--oversample", "300", "--rasterizer", "ghostscript"],
}


@dataclass
class Tally:
    """One setting's totals over one case."""

    rates: dict[str, Rate] = field(default_factory=lambda: defaultdict(Rate))
    cpu_seconds: float = 0
    dpis: list[float] = field(default_factory=list)
    """One for each page."""


Results = dict[tuple[str, str], Tally]
"""By case and setting."""


def _child_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _read(pdf: Path, language: str, flags: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        sidecar = Path(folder, "out.txt")
        fixed = ["-j1", "-O0", "--output-type", "pdf", "-l", language, "--sidecar", str(sidecar)]
        command: list[str | Path] = [
            sys.executable,
            "-m",
            "ocrmypdf",
            *fixed,
            *flags,
            pdf.resolve(),
            f"{folder}/out.pdf",
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"ocrmypdf failed on {pdf}:\n{done.stderr}")
        return sidecar.read_text(encoding="utf-8")


def measure(folder: Path, settings: dict[str, list[str]], language: str) -> Results:
    """Each folder is a case. `NAME.fra.pdf` is read in French and compared with `NAME.fra.txt`."""
    pdfs = sorted(folder.rglob("*.pdf"))
    if not pdfs:
        raise SystemExit(f"{folder} holds no PDF")
    if missing := [pdf for pdf in pdfs if not pdf.with_suffix(".txt").exists()]:
        raise SystemExit(f"{missing[0]} has no transcription {missing[0].with_suffix('.txt').name}")
    installed = set(pytesseract.get_languages())
    results: Results = defaultdict(Tally)
    for pdf in tqdm(pdfs, "files"):
        truth = pdf.with_suffix(".txt").read_text(encoding="utf-8-sig")
        named = Path(pdf.stem).suffix[1:]
        own_language = named if set(named.split("+")) <= installed else language
        dpis = [min(page.dpi.x, page.dpi.y) for page in PdfInfo(pdf).pages if page]
        for name, flags in settings.items():
            tally, before = results[pdf.resolve().parent.name, name], _child_cpu()
            text = _read(pdf, own_language, flags)
            tally.cpu_seconds += _child_cpu() - before
            tally.dpis += dpis
            for kind, rate in errors(truth, text).items():
                tally.rates[kind] += rate
    return results


def table(results: Results) -> str:
    rows = [
        "| Case | Setting | Word error % | Character error % | Number error % | CPU s/page |",
        "|---|---|--:|--:|--:|--:|",
    ]
    for (case, name), tally in results.items():
        figures = [f"{rate.percent:.1f}" for rate in tally.rates.values()]
        cells = [case, name, *figures, f"{tally.cpu_seconds / len(tally.dpis):.2f}"]
        rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(rows)


def plot(curves: dict[str, list[tuple[float, float]]], path: Path) -> None:
    """Word error against resolution, from each setting's (dpi, percent) points."""
    figure = Figure((6.4, 4), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*zip(*sorted(points), strict=True), marker="o", label=name)
    axes.set(xlabel="Scan resolution (dpi)", ylabel="Word error (%)", ylim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def write_report(results: Results, folder: Path) -> None:
    curves = defaultdict(list)
    for (_, name), tally in results.items():
        curves[name].append((median(tally.dpis), tally.rates["word"].percent))
    folder.mkdir(parents=True, exist_ok=True)
    plot(curves, folder / "report.png")
    (folder / "report.md").write_text(f"{table(results)}\n\n![](report.png)\n", encoding="utf-8")
