"""Hangs, crashes or fills the disk, on the files named so. `wait.pdf` lasts while `hold` exists."""

import errno
import os
import signal
import time
from pathlib import Path

from ocrmypdf import hookimpl


@hookimpl
def validate(options):
    source = Path(options.input_file)
    if source.stem == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if source.stem == "full":
        Path(options.output_file).write_bytes(b"%PDF-half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if source.stem == "wait":
        with source.with_name("waiting").open("a") as note:
            print(os.getpid(), os.environ.get("WORKER", ""), file=note)
        while source.with_name("hold").exists():
            time.sleep(0.05)
