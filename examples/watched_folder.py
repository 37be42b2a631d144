"""OCR each PDF that a scanner drops into a folder: watched_folder.py INBOX OUTBOX [SECONDS]

`textsr batch` does only what is new or changed, and never touches the inbox. So watching is just
running it again whenever the inbox has changed and then lain still.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def contents(folder: Path) -> set[tuple[Path, int, int]]:
    found = set()
    for path in folder.rglob("*.[pP][dD][fF]"):
        with suppress(FileNotFoundError):
            found.add((path, path.stat().st_size, path.stat().st_mtime_ns))
    return found


def watch(inbox: str, outbox: str, seconds: str = "10") -> None:
    done = before = None
    while True:
        now = contents(Path(inbox))
        if now == before != done:
            subprocess.run([sys.executable, "-m", "ocrmypdf_textsr", "batch", "--", inbox, outbox])
            done = now
        before = now
        time.sleep(float(seconds))


if __name__ == "__main__":
    watch(*sys.argv[1:])
