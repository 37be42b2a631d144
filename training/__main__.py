"""`python -m training`: train a model, reproduce the papers, or report OCR gains."""

import dataclasses
import json
import os
import shlex
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from training import pages
from training.data.library import Library, Scans, load_scans
from training.recipes import RECIPES, Recipe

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


Runs = Annotated[Path, typer.Option(help="Where labelled scans and checkpoints are kept.")]
Photographs = Annotated[Path | None, typer.Option(exists=True, help="Yang's 91 training images.")]


@app.callback()
def _limit_threads(context: typer.Context) -> None:
    """Train a model, reproduce the papers, or report OCR gains."""
    # Tesseract's threads only spin, so it gets one. torch must load without that limit:
    # under it, its convolutions wait for ever for threads that never start.
    if context.invoked_subcommand in ("train", "papers"):
        os.environ.pop("OMP_THREAD_LIMIT", None)
        import_module("torch")
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")


def _changed(recipe: Any, changes: list[tuple[str, str]]) -> Any:
    for key, value in changes:
        field, _, inner = key.partition(".")
        if not hasattr(recipe, field):
            raise typer.BadParameter(f"the recipe has no field '{field}'")
        new = _changed(getattr(recipe, field), [(inner, value)]) if inner else json.loads(value)
        recipe = dataclasses.replace(recipe, **{field: new})
    return recipe


def _library(recipe: Recipe, runs: Path, scans: list[str] | None) -> Library:
    return Library(recipe, load_scans(runs / "sheets" / "scanned", _scans(scans)))


@app.command()
def train(
    name: Annotated[str, typer.Argument(help="A recipe, such as reader, sparse or peyrard-cnn.")],
    scans: ScansOption = None,
    photographs: Photographs = None,
    change: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=JSON", help="Override a recipe field.")
    ] = None,
    start_from: Annotated[Path | None, typer.Option(exists=True, help="Earlier weights.")] = None,
    device: Annotated[str, typer.Option(help="A torch device for the reader.")] = "cpu",
    runs: Runs = Path("runs"),
    output: Annotated[Path, typer.Option(help="Where the model goes.")] = Path("models"),
) -> None:
    """Render, damage, train, export and check one model. Run it again to resume the reader."""
    from training.papers import methods
    from training.train import Trainer

    recipes = {**RECIPES, **methods.NETWORKS, **methods.DICTIONARIES}
    if name not in recipes:
        raise typer.BadParameter(f"'{name}' is none of {', '.join(recipes)}")
    recipe, path = _changed(recipes[name], _pairs(change)), output / methods.file_name(name)
    output.mkdir(parents=True, exist_ok=True)
    if name in methods.NETWORKS:
        methods.train_network(recipe, path, photographs)
    elif name in methods.DICTIONARIES:
        data = Recipe(scanned_share=0.5, reset_share=0, tex_fonts=False)
        library = _library(data, runs, scans) if recipe.damaged else None
        methods.train_dictionaries(recipe, path, library)
    else:
        trainer = Trainer(recipe, _library(recipe, runs, scans), runs / name, device)
        if start_from:
            trainer.start_from(start_from)
        trainer.run()
        error = trainer.publish(path, path.with_suffix(".pt"))
        print(f"The int8 model differs from torch by {error:.4f} of full ink")
    print(f"Wrote {path}")


@app.command()
def papers(
    photographs: Photographs = None,
    set5: Annotated[Path | None, typer.Option(exists=True, help="The five test images.")] = None,
    runs: Runs = Path("runs"),
    output: Path = Path("runs/papers"),
) -> None:
    """Train every configuration of both papers, and print their tables beside ours."""
    from training.papers.reproduction import reproduce

    if bool(photographs) != bool(set5):
        raise typer.BadParameter("--photographs and --set5 go together")
    print(reproduce(runs / "papers", output, photographs, set5))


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
    from training import report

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
    app()
