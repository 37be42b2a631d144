"""One file, in a process of its own, so that a hang or a crash costs nothing else."""

import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import pikepdf
from ocrmypdf import ExitCode
from ocrmypdf.__main__ import run as run_ocrmypdf
from ocrmypdf.helpers import available_cpu_count
from pikepdf import Dictionary

from ocrmypdf_textsr.batch.options import Options
from ocrmypdf_textsr.tools.files import UsageError, cause_of, shown

_SECONDS_A_FILE, _SECONDS_A_PAGE = 300, 30
_PRELOADED = [__name__, "onnxruntime", "ocrmypdf.fpdf_renderer", "ocrmypdf.optimize"]


@dataclass(frozen=True)
class Job:
    source: Path
    target: Path
    scratch: Path
    """A folder on the file system of `target`."""
    options: Options
    cores: int
    time_limit: float | None


@dataclass(frozen=True)
class Outcome:
    pages: int = 0
    output_size: int = 0
    failure: str | None = None


def _examine(job: Job) -> tuple[int, bool]:
    """The page count, and whether there is a fillable form. Sealed files are refused."""
    encrypted = UsageError("it is encrypted")
    try:
        pdf = pikepdf.open(job.source)
    except pikepdf.PasswordError:
        raise encrypted from None
    with pdf:
        if pdf.is_encrypted:
            raise encrypted
        form = pdf.Root.get("/AcroForm")
        has_form = isinstance(form, Dictionary) and bool(
            len(form.get("/Fields", [])) or "/XFA" in form
        )
        # OCRmyPDF goes by a flag that not every signing program sets.
        fields = (item for item in pdf.objects if isinstance(item, Dictionary)) if has_form else []
        signed = "/Perms" in pdf.Root or any(f.get("/FT") == "/Sig" and "/V" in f for f in fields)
        if signed and not job.options.may_break_signatures:
            raise UsageError("it is digitally signed, and OCR would break the signature")
        return len(pdf.pages), has_form


def _end_with_parent(work: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(work, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


def _child(job: Job, output: Path, work: Path, pipe: Connection) -> None:
    os.setsid()  # so that Tesseract and Ghostscript can be ended with us
    threading.Thread(target=_end_with_parent, args=[work], daemon=True).start()
    with (work / "log").open("wb") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    os.chdir(job.options.directory)
    tempfile.tempdir = os.environ["TMPDIR"] = str(work)
    try:
        pages, has_form = _examine(job)
    except (UsageError, OSError, pikepdf.PdfError) as error:
        raise SystemExit(cause_of(error).replace(f"{job.source}: ", "")) from None
    pipe.send(pages)
    cores = min(job.cores, available_cpu_count())
    raise SystemExit(int(run_ocrmypdf(job.options.command(job.source, output, cores, has_form))))


def _last_words(log: Path, code: int) -> str:
    if code < 0:
        return f"it crashed with {signal.Signals(-code).name}"
    paragraphs = log.read_text(errors="replace").strip().split("\n\n")
    lines = paragraphs[-1].splitlines()
    said = " ".join(" ".join(lines[-1:] if "Traceback" in paragraphs[-1] else lines).split())
    return said[-400:] or f"ocrmypdf exited with {ExitCode(code).name}"


def _supervise(job: Job, output: Path, work: Path) -> Outcome:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    # Dask's workers are daemons, which may have no children. Ours end with their parent anyway.
    multiprocessing.current_process().daemon = False
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(job, output, work, theirs))
    with ours:
        with theirs:
            child.start()
        pages, limit = 0, job.time_limit or _SECONDS_A_FILE
        try:
            if ours.poll(limit):
                with suppress(EOFError):
                    pages = ours.recv()
                child.join(limit := job.time_limit or limit + _SECONDS_A_PAGE * pages)
            code = child.exitcode
        finally:
            child.kill()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid or 0, signal.SIGKILL)
            child.join()
    if code is None:
        return Outcome(failure=f"it passed the time limit of {limit:g} s")
    if code:
        return Outcome(failure=shown(_last_words(work / "log", code)))
    return Outcome(pages, output.stat().st_size)


def convert(job: Job) -> Outcome:
    """Make `job.target`, which appears whole or not at all."""
    try:
        with (
            tempfile.TemporaryDirectory(prefix="textsr-", ignore_cleanup_errors=True) as work,
            tempfile.TemporaryDirectory(dir=job.scratch, ignore_cleanup_errors=True) as made,
        ):
            output = Path(made, job.target.name)
            outcome = _supervise(job, output, Path(work))
            if not outcome.failure:
                job.target.parent.mkdir(parents=True, exist_ok=True)
                for path in sorted(Path(made).iterdir(), reverse=True):  # the PDF comes last
                    with path.open("rb") as file:
                        os.fsync(file.fileno())
                    path.replace(job.target.with_name(path.name))
            return outcome
    except OSError as error:
        return Outcome(failure=shown(cause_of(error)))
