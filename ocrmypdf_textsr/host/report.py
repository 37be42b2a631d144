"""`--textsr-report`. Workers leave notes in the work folder, and the main process joins them."""

import json
import os
from pathlib import Path
from typing import Any

from ocrmypdf import OcrOptions, PdfContext
from ocrmypdf.exceptions import BadArgsError

from ocrmypdf_textsr.host.levelling import Levelling
from ocrmypdf_textsr.model import ModelName, identify_model
from ocrmypdf_textsr.reread.doubts import is_number
from ocrmypdf_textsr.reread.vote import Verdict, text_of

FORMAT = 1


def _path(work_folder: Path, index: int) -> Path:
    return work_folder / f"textsr_notes_{index}.json"


def notes(work_folder: Path, index: int) -> dict[str, Any]:
    """What is known of a page. It has no notes if OCRmyPDF did not send it to OCR."""
    path = _path(work_folder, index)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def note(work_folder: Path, index: int, **facts: object) -> None:
    _path(work_folder, index).write_text(json.dumps(notes(work_folder, index) | facts))


def note_verdicts(work_folder: Path, index: int, turn: Levelling, verdicts: list[Verdict]) -> None:
    """List where the readings disagreed, numbers first, with boxes as shares of the page."""
    width, height = turn.size
    entries = []
    for verdict in (verdict for verdict in verdicts if verdict.is_disputed):
        readings = [text_of(reading) for reading in verdict.readings]
        box = turn.moved_back(verdict.box)
        edges = box.left / width, box.top / height, box.right / width, box.bottom / height
        if verdict.chosen or readings[0]:
            entries.append(
                {
                    "text": text_of(verdict.chosen),
                    "readings": readings,
                    "number": is_number("".join(readings)),
                    "box": [round(min(max(edge, 0), 1), 4) for edge in edges],
                }
            )
    note(work_folder, index, disagreements=sorted(entries, key=lambda entry: not entry["number"]))


def prepare(target: Path, options: OcrOptions) -> None:
    """Refuse a path that cannot be written, or that would overwrite another file of this run."""
    for other in (options.input_file, options.output_file, options.sidecar):
        if isinstance(other, str | os.PathLike) and (
            target.resolve() == Path(other).resolve()
            or (target.exists() and Path(other).exists() and target.samefile(other))
        ):
            raise BadArgsError(f"--textsr-report would overwrite {other}")
    if target.suffix.lower() != ".json":
        raise BadArgsError(f"--textsr-report needs a name that ends in .json, not {target}")
    if target.is_dir() or not os.access(target if target.exists() else target.parent, os.W_OK):
        raise BadArgsError(f"--textsr-report cannot write {target}")
    if options.output_type == "none":  # OCRmyPDF would call no hook after the last page
        options.output_file, options.output_type, options.optimize = os.devnull, "pdf", 0


def write(target: Path, context: PdfContext, model: ModelName) -> None:
    pages = [
        {"page": index + 1, "action": "skipped"} | notes(context.work_folder, index)
        for index in range(len(context.pdfinfo))
    ]
    record = {"format": FORMAT, "model": identify_model(model), "pages": pages}
    target.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
