"""Find what is left to do, hand it out, and record each outcome."""

import math
import os
import shutil
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from ocrmypdf_textsr.batch.job import Job, Outcome, convert
from ocrmypdf_textsr.batch.options import Options
from ocrmypdf_textsr.batch.records import Records
from ocrmypdf_textsr.batch.workers import Workers
from ocrmypdf_textsr.tools.files import UsageError, cause_of, find_pdfs, shown

_SCRATCH = ".textsr-partial"
_QUIET_INTERVAL = 30  # seconds between progress lines in a log file


class Pending(NamedTuple):
    size: int
    name: str
    made_from: str


@dataclass
class Summary:
    done: int = 0
    skipped: int = 0
    pages: int = 0
    failures: dict[str, str] = field(default_factory=dict)


class Batch:
    def __init__(self, source: Path, target: Path, options: Options, time_limit: float | None):
        self.source, self.target = source.resolve(), target.resolve()
        if self.source.is_relative_to(self.target):
            raise UsageError("the output folder must not be the input folder, or hold it")
        self.options, self.time_limit, self.summary = options, time_limit, Summary()

    def _pending(self, records: Records) -> list[Pending]:
        """Smallest first."""
        pending, failures, fingerprint = [], self.summary.failures, self.options.fingerprint

        def unreadable(error: OSError) -> None:
            failures[os.path.relpath(error.filename, self.source)] = str(error.strerror)

        paths = find_pdfs(self.source, unreadable, skip=self.target)
        for path in tqdm(paths, "looking", unit=" files", delay=2, disable=None, leave=False):
            name = str(path.relative_to(self.source))
            try:
                facts, output = path.stat(), self.target / name
                output_size = output.stat().st_size if output.exists() else None
            except OSError as error:
                unreadable(error)
                continue
            made_from = f"{facts.st_size} {facts.st_mtime_ns} {fingerprint}"
            record = records.lookup(name)
            if record == (made_from, output_size):
                self.summary.skipped += 1
            elif output_size is not None and (record is None or output.samefile(path)):
                failures[name] = "its output exists, and no batch wrote it"
            else:
                pending.append(Pending(facts.st_size, name, made_from))
        return sorted(pending)

    def _record(self, records: Records, file: Pending, future: Future[Outcome]) -> None:
        try:
            outcome = future.result()
        except Exception as error:  # a cluster lost the job, or could not run it
            outcome = Outcome(failure=shown(cause_of(error)))
        if outcome.failure:
            self.summary.failures[file.name] = outcome.failure
            records.failed(file.name, outcome.failure)
        else:
            records.done(file.name, file.made_from, outcome.output_size, outcome.pages)
            self.summary.done += 1
            self.summary.pages += outcome.pages

    def _work(self, records: Records, pending: list[Pending], workers: Workers) -> None:
        """Large files go first, each with cores in proportion to its share of waiting bytes."""
        waiting, began = sum(file.size for file in pending), time.monotonic()
        running: dict[Future[Outcome], Pending] = {}
        layout = "{percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left{postfix}"
        interval = 0.2 if os.isatty(2) else _QUIET_INTERVAL
        total = len(pending)
        with tqdm(total=waiting, bar_format=layout, smoothing=0.05, mininterval=interval) as bar:
            while pending or running:
                cores = workers.cores()
                while pending and len(running) < cores * workers.queued:
                    file = pending.pop()
                    share = math.ceil(cores * (file.size + 1) / (waiting + 1))
                    waiting -= file.size
                    records.started(file.name)
                    paths = self.source / file.name, self.target / file.name, self.target / _SCRATCH
                    job = Job(*paths, self.options, share, self.time_limit)
                    running[workers.executor.submit(convert, job)] = file
                for future in wait(running, 10, FIRST_COMPLETED).done:
                    self._record(records, file := running.pop(future), future)
                    finished, seconds = (
                        total - len(pending) - len(running),
                        time.monotonic() - began,
                    )
                    rates = f"{finished / seconds:.2f} files/s"
                    rates += f", {self.summary.pages / seconds:.2f} pages/s"
                    bar.set_postfix_str(f"{finished}/{total} files, {rates}", refresh=False)
                    bar.update(file.size)

    def run(self, workers: Workers) -> Summary:
        self.target.mkdir(parents=True, exist_ok=True)
        with closing(Records(self.target)) as records:
            (self.target / _SCRATCH).mkdir(exist_ok=True)
            try:
                if pending := self._pending(records):
                    self._work(records, pending, workers)
            finally:
                shutil.rmtree(self.target / _SCRATCH, ignore_errors=True)
        return self.summary
