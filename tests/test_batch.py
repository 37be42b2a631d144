"""`textsr batch`, on this machine and on a Dask cluster."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pikepdf
import psutil
import pytest
from pikepdf import Dictionary, Name

from ocrmypdf_textsr.batch.records import FILE_NAME
from ocrmypdf_textsr.model import find_model
from tests.conftest import Result, textsr
from tests.pages import Page, scan
from tests.test_plugin import PLUGINS

TROUBLE = ["--", "--plugin", str(PLUGINS / "trouble.py")]


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in" / "1999").mkdir(parents=True)
    page = Page().draw(scan()).text("tbe", 18, 120, invisible=True).text("Stamped", 150, 4)
    page.save(tmp_path / "in" / "1999" / "-old scan.PDF")
    return tmp_path / "in"


def batch(inbox, *options):
    result = textsr("batch", "--json", inbox, inbox.with_name("out"), *options)
    summary = json.loads(result.stdout)
    assert result.exit_code == bool(summary["failures"])
    return summary


def start(stack, *arguments, **options):
    command = [sys.executable, "-m", *map(str, arguments)]
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, **options))
    stack.callback(process.kill)
    return process


def until(condition):
    for _ in range(2400):
        if value := condition():
            return value
        time.sleep(0.05)
    raise TimeoutError


def waiting(inbox):
    """The process id and the worker of the job that is held."""
    return until(lambda: (inbox / "waiting").exists() and (inbox / "waiting").read_text().split())


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outputs(inbox):
    out = inbox.with_name("out")
    return sorted(
        path.name for path in out.rglob("*") if path.is_file() and "sqlite" not in path.name
    )


def test_a_tree_is_mirrored_with_old_ocr_replaced_and_real_text_kept(inbox):
    form = Page().text("Born digital", 20, 70)
    field = form.pdf.make_indirect(Dictionary(FT=Name.Tx, T="name"))
    form.pdf.Root.AcroForm = Dictionary(Fields=[field])
    form.save(inbox / "form.pdf")
    before = {path: path.read_bytes() for path in inbox.rglob("*.*")}
    assert batch(inbox, "--sidecars", "--reports") == {
        "done": 2,
        "skipped": 0,
        "pages": 2,
        "failures": {},
    }
    assert {path: path.read_bytes() for path in inbox.rglob("*.*")} == before
    scanned = Result(inbox.with_name("out") / "1999" / "-old scan.PDF", "", [])
    assert ("seventeen crates" in scanned.layer(), "tbe" in scanned.layer()) == (True, False)
    assert scanned.layer().count("Stamped") == 1
    assert scanned.images() == Result(inbox / "1999" / "-old scan.PDF", "", []).images()
    assert Result(inbox.with_name("out") / "form.pdf", "", []).layer() == "Born digital"
    assert outputs(inbox)[:3] == ["-old scan.PDF", "-old scan.PDF.json", "-old scan.PDF.txt"]


def test_only_what_changed_is_done_again(inbox, tmp_path):
    shutil.copy(find_model("reader"), model := tmp_path / "own.onnx")
    options = ["--", "--textsr-model", model]
    assert [batch(inbox, *options)["done"] for _ in range(2)] == [1, 0]
    os.utime(inbox / "1999" / "-old scan.PDF", (1, 1))
    assert batch(inbox, *options)["done"] == 1
    (tmp_path / "out" / "1999" / "-old scan.PDF").unlink()
    assert batch(inbox, *options)["done"] == 1
    shutil.copy(find_model("peyrard-mlp"), model)
    assert batch(inbox, *options)["done"] == 1
    assert batch(inbox, *options, "--force-ocr")["done"] == 1


def test_each_bad_file_costs_only_itself(inbox, tmp_path):
    (inbox / "broken.pdf").write_text("%PDF-1.4 and no more")
    for name in ("crash", "full", "mine"):
        Page().draw(scan()).save(inbox / f"{name}.pdf")
    for name, password in (("locked", "secret"), ("restricted", "")):
        Page().pdf.save(inbox / f"{name}.pdf", encryption=pikepdf.Encryption("owner", password))
    signed = Page().draw(scan())
    field = signed.pdf.make_indirect(Dictionary(FT=Name.Sig, T="s", V=Dictionary(Contents=b"0")))
    signed.pdf.Root.AcroForm = Dictionary(Fields=[field])
    signed.save(inbox / "signed.pdf")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "mine.pdf").write_text("the user's own")

    causes = {"broken": "trailer", "crash": "SIGSEGV", "full": "No space", "mine": "no batch wrote"}
    causes |= {"locked": "encrypted", "restricted": "encrypted", "signed": "digitally signed"}
    summary = batch(inbox, *TROUBLE)
    assert (summary["done"], len(summary["failures"])) == (1, len(causes))
    for name, cause in causes.items():
        assert cause in summary["failures"][f"{name}.pdf"]
    assert outputs(inbox) == ["-old scan.PDF", "mine.pdf"]
    assert (tmp_path / "out" / "mine.pdf").read_text() == "the user's own"


def test_a_hanging_file_is_ended_and_tried_again_next_time(inbox):
    (inbox / "1999" / "-old scan.PDF").rename(inbox / "wait.pdf")
    (inbox / "hold").touch()
    assert "time limit of 2 s" in batch(inbox, "--time-limit", 2, *TROUBLE)["failures"]["wait.pdf"]
    (inbox / "hold").unlink()
    assert batch(inbox, *TROUBLE)["done"] == 1


def test_after_kill_9_only_the_unfinished_is_done(inbox):
    Page().draw(scan(60)).save(inbox / "wait.pdf")
    (inbox / "hold").touch()
    with ExitStack() as stack:
        out = inbox.with_name("out")
        process = start(stack, "ocrmypdf_textsr", "batch", "-j1", inbox, out, *TROUBLE)
        [pid] = waiting(inbox)
        assert "another batch" in textsr("batch", inbox, out).stderr
        process.kill()
    until(lambda: is_gone(pid))
    assert outputs(inbox) == ["-old scan.PDF"]
    (inbox / "hold").unlink()
    assert batch(inbox, *TROUBLE) == {"done": 1, "skipped": 1, "pages": 1, "failures": {}}


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("in", [], "must not be the input"),
        (".", [], "must not be the input"),
        ("out", ["--", "--deskew"], "--force-ocr"),
        ("out", ["--", "--sidecar", "all.txt"], "--sidecars"),
        ("out", ["--", "-l", "klingon"], "klingon"),
        ("out", ["--", "--textsr-model", "none"], "neither a file"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(inbox, tmp_path, target, options, cause):
    result = textsr("batch", inbox, tmp_path / target, *options)
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "out").exists()


def test_records_of_a_later_format_are_left_untouched(inbox, tmp_path):
    (tmp_path / "out").mkdir()
    with closing(sqlite3.connect(records := tmp_path / "out" / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 99")
    before = records.read_bytes()
    assert "has format 99" in textsr("batch", inbox, tmp_path / "out").stderr
    assert records.read_bytes() == before


def test_a_cluster_finishes_although_a_worker_is_killed(inbox, tmp_path):
    for name in ("wait", "b", "c"):
        Page().draw(scan()).save(inbox / f"{name}.pdf")
    (inbox / "hold").touch()
    contact = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", contact]
    with ExitStack() as stack:
        start(stack, "distributed.cli.dask_scheduler", "--port", 0, *common)
        address = json.loads(until(lambda: contact.exists() and contact.read_text()))["address"]
        one = ["distributed.cli.dask_worker", "--nthreads", 1, "--no-nanny", *common]
        workers = {name: start(stack, *one, env=os.environ | {"WORKER": name}) for name in "ab"}
        arguments = ["--json", "--scheduler", address, inbox, tmp_path / "out", *TROUBLE]
        process = start(stack, "ocrmypdf_textsr", "batch", *arguments)
        pid, name = waiting(inbox)
        workers[name].kill()
        until(lambda: is_gone(pid))
        (inbox / "hold").unlink()
        summary = json.loads(process.communicate(timeout=120)[0])
    assert summary == {"done": 4, "skipped": 0, "pages": 4, "failures": {}}
    assert "seventeen crates" in Result(tmp_path / "out" / "wait.pdf", "", []).layer()
