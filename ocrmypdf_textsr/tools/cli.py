"""The commands, their options and what they print."""

import json
import logging
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from ocrmypdf.helpers import available_cpu_count
from PIL import Image
from tqdm import tqdm

from ocrmypdf_textsr import ModelError, enlarge
from ocrmypdf_textsr.planning import Policy
from ocrmypdf_textsr.tools.files import (
    UsageError,
    cause_of,
    find_pdfs,
    refuse_overwrite,
    shown,
    written_whole,
)

app = typer.Typer(
    help="Searchable text from low-resolution scans.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for a script.")]
File = Annotated[Path, typer.Argument(exists=True, dir_okay=False, metavar="IN")]
HostOptions = Annotated[
    list[str] | None,
    typer.Argument(metavar="[-- OCRMYPDF OPTIONS]", help="Such as: -- -l deu --textsr-reread"),
]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (UsageError, ModelError, OSError, sqlite3.Error, Image.DecompressionBombError) as error:
        print(f"textsr: {shown(cause_of(error))}", file=sys.stderr)
        raise typer.Exit(2) from None


@app.command()
def inspect(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="PDFs, images or folders.")],
    language: Annotated[
        str, typer.Option("--language", "-l", help="As OCRmyPDF will be told, such as chi_sim+eng.")
    ] = "eng",
    as_json: Json = False,
) -> None:
    """Say which pages would be enlarged, and why. Runs no OCR."""
    from ocrmypdf_textsr.tools.inspection import inspect_file

    logging.getLogger("ocrmypdf").setLevel(logging.CRITICAL)
    policy = Policy.for_languages(language.split("+"))
    failed, pages, enlarged = [], 0, 0

    def fail(path: object, error: Exception) -> None:
        failed.append(path)
        if as_json:
            tqdm.write(json.dumps({"file": str(path), "error": cause_of(error)}))
        tqdm.write(shown(f"textsr: {path}: {cause_of(error)}"), sys.stderr)

    search = partial(find_pdfs, on_error=lambda error: fail(error.filename, error))
    files = [file for path in paths for file in (search(path) if path.is_dir() else [path])]
    for file in tqdm(files, unit=" files", delay=1, disable=None, leave=False):
        try:
            for finding in inspect_file(file, policy):
                record = {"file": str(file)} | finding.record()
                tqdm.write(json.dumps(record) if as_json else shown(f"{file}, {finding}"))
                pages, enlarged = pages + 1, enlarged + finding.enlarges
        except BrokenPipeError:
            raise
        except Exception as error:  # one bad file must not end the survey of an archive
            fail(file, error)
    if not as_json:
        print(f"{enlarged} of {pages} pages would be enlarged")
    raise typer.Exit(bool(failed))


@app.command()
def compare(
    source: File,
    options: HostOptions = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: NAME.compare.html, here.")
    ] = None,
    truth: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A transcription of the pages.")
    ] = None,
    pages: Annotated[
        str | None, typer.Option(help="Such as 1-3,7. Default: the first 10, or all with --truth.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show in one HTML page what the plugin changes in a PDF's text."""
    from ocrmypdf_textsr.tools.comparison import read_document, read_text
    from ocrmypdf_textsr.tools.comparison_page import render, summary

    output, pages = (
        output or Path(f"{source.stem}.compare.html"),
        pages or (None if truth else "1-10"),
    )
    options = [*(["--pages", pages] if pages else []), *(options or [])]
    with _plain_errors(), tempfile.TemporaryDirectory() as folder:
        refuse_overwrite(output, source, truth)
        text = read_text(truth) if truth else None
        with written_whole(output) as path:
            ours = ["--plugin", "ocrmypdf_textsr", *options]
            after = read_document(source, Path(folder, "after"), ours)
            before = read_document(source, Path(folder, "before"), [*ours, "--textsr-when=never"])
            summaries = {"before": summary(before, text), "after": summary(after, text)}
            path.write_text(render(shown(source.name), before, after, summaries), encoding="utf-8")
    if as_json:
        print(json.dumps(summaries | {"output": str(output)}))
        return
    for key, value in summaries["after"].items():
        print(f"{key.replace('_', ' ')}: {summaries['before'][key]} -> {value}")
    print(f"Wrote {shown(output)}")


@app.command()
def upscale(
    source: File,
    target: Annotated[Path, typer.Argument(metavar="OUT", help="A PNG, TIFF, JPEG or BMP.")],
    model: Annotated[str | None, typer.Option(help="A bundled model's name, or a file.")] = None,
    when: Annotated[
        Literal["auto", "always"], typer.Option(help="auto: only pages whose text is small.")
    ] = "auto",
    keep_look: Annotated[
        bool, typer.Option("--keep-look", help="Keep colours, rules and pictures, for people.")
    ] = False,
) -> None:
    """Enlarge the text in an image file, for any OCR engine."""
    from ocrmypdf_textsr.tools.upscale import upscale

    threads = min(available_cpu_count(), 4)
    with _plain_errors():
        upscale(
            source,
            target,
            partial(enlarge, model=model, when=when, keep_look=keep_look, threads=threads),
        )


@app.command()
def batch(
    source: Annotated[Path, typer.Argument(exists=True, file_okay=False, metavar="IN_DIR")],
    target: Annotated[Path, typer.Argument(file_okay=False, metavar="OUT_DIR")],
    options: HostOptions = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Cores to use. Default: all.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(min=1, help="Seconds for a file. Default: 300, and 30 a page.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    sidecars: Annotated[bool, typer.Option("--sidecars", help="Also write NAME.pdf.txt.")] = False,
    reports: Annotated[bool, typer.Option("--reports", help="Also write NAME.pdf.json.")] = False,
    as_json: Json = False,
) -> None:
    """Give every PDF in a tree a new text layer, in a mirrored tree. Run it again to resume."""
    from ocrmypdf_textsr.batch import workers
    from ocrmypdf_textsr.batch.options import Options
    from ocrmypdf_textsr.batch.run import Batch

    with _plain_errors():
        work = Batch(source, target, Options.checked(options or [], sidecars, reports), time_limit)
        place = (
            workers.cluster(scheduler)
            if scheduler
            else workers.local(jobs or available_cpu_count())
        )
        with place as pool:
            result = work.run(pool)
    if as_json:
        print(json.dumps(asdict(result)))
    else:
        for name, cause in sorted(result.failures.items()):
            print(shown(f"failed: {name}: {cause}"))
        counts = f"{result.skipped} already done, {len(result.failures)} failed"
        print(f"{result.done} done ({result.pages} pages), {counts}")
    raise typer.Exit(bool(result.failures))
