"""`python -m training`: train a model, make test pages, or report OCR gains."""

import dataclasses
import json
import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from training import pages, report
from training.data.library import Library, Scans
from training.recipes import RECIPES

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

ScansOption = Annotated[
    list[str] | None,
    typer.Option(metavar="LANGUAGE=FOLDER", help="Real scans of 200 dpi or more. Repeatable."),
]


def _pairs(items: list[str] | None) -> list[tuple[str, str]]:
    if malformed := [item for item in items or [] if "=" not in item]:
        raise typer.BadParameter(f"'{malformed[0]}' lacks an '='")
    return [(key, value) for key, _, value in (item.partition("=") for item in items or [])]


def _scans(items: list[str] | None) -> Scans:
    return [(language, Path(folder)) for language, folder in _pairs(items)]


@app.command()
def train(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(RECIPES)}.")],
    scans: ScansOption = None,
    change: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=JSON", help="Override a recipe field.")
    ] = None,
    start_from: Annotated[Path | None, typer.Option(exists=True, help="Earlier weights.")] = None,
    device: Annotated[str, typer.Option(help="A torch device, such as cuda.")] = "cpu",
    runs: Annotated[Path, typer.Option(help="Where sheets and checkpoints are kept.")] = Path(
        "runs"
    ),
    output: Annotated[Path, typer.Option(help="Where NAME.onnx and NAME.pt go.")] = Path("models"),
) -> None:
    """Render, damage, train, export and check one model. Run it again to resume."""
    from training.train import Trainer

    if name not in RECIPES:
        raise typer.BadParameter(f"there is no recipe '{name}'")
    recipe = dataclasses.replace(RECIPES[name], **{k: json.loads(v) for k, v in _pairs(change)})
    counts = {
        code: max(1, round(share * recipe.sheets)) for code, share in recipe.languages.items()
    }
    library = Library(runs / "sheets", counts, _scans(scans), os.cpu_count() or 1)
    trainer = Trainer(recipe, library, runs / name, device)
    if start_from:
        trainer.start_from(start_from)
    trainer.run()
    output.mkdir(parents=True, exist_ok=True)
    error = trainer.publish(output / f"{name}.onnx", output / f"{name}.pt")
    print(f"Wrote {output / name}.onnx, which differs from torch by {error:.4f} of full ink")


@app.command("pages")
def make_pages(
    folder: Path,
    generated: Annotated[int, typer.Option(help="Pages to set in fonts not trained on.")] = 4,
    scans: ScansOption = None,
) -> None:
    """Write low-resolution PDFs with their text, for `report`."""
    pages.write_pages(folder, generated, _scans(scans))


@app.command("report")
def make_report(
    folder: Annotated[
        Path | None,
        typer.Argument(exists=True, help="PDFs beside their .txt. Default: generated pages."),
    ] = None,
    model: Annotated[list[str] | None, typer.Option(help="Names or files to compare.")] = None,
    language: Annotated[str, typer.Option(help="For files not named NAME.LANGUAGE.pdf.")] = "eng",
    flags: Annotated[str, typer.Option(help="ocrmypdf options for every run.")] = "",
    baselines: Annotated[bool, typer.Option(help="Also run plain and oversampled.")] = True,
    output: Path = Path("runs/report"),
) -> None:
    """Compare the plugin with plain and oversampled OCRmyPDF, in a table and a plot."""
    if folder is None:
        pages.write_pages(folder := output / "pages", 4, [])
    settings = dict(report.BASELINES) if baselines else {}
    for name in model or ["reader"]:
        settings[name] = ["--plugin", "ocrmypdf_textsr", "--textsr-model", name]
    settings = {name: own + shlex.split(flags) for name, own in settings.items()}
    results = report.measure(folder, settings, language)
    report.write_report(results, output)
    print(report.table(results))


if __name__ == "__main__":
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # Tesseract's threads only spin
    app()
