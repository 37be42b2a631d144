"""What a batch has done so far, in SQLite; see docs/batch.md. Only the coordinator opens it."""

import os
import sqlite3
from pathlib import Path

from ocrmypdf_textsr.tools.files import UsageError

FORMAT = 1
FILE_NAME = ".textsr-batch.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE files (
    path BLOB PRIMARY KEY,  -- relative, in the file system's own bytes
    state TEXT NOT NULL CHECK (state IN ('started', 'done', 'failed')),
    made_from TEXT,
    output_size INTEGER,
    pages INTEGER,
    cause TEXT
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Records:
    """Holds the file's lock until closed, so two batches cannot share an output folder."""

    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        try:
            self._db = sqlite3.connect(path, timeout=0, isolation_level=None)
            # With an exclusive lock, the log needs no shared memory, so it works on a network.
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            [[version]] = self._db.execute("PRAGMA user_version")
            if version not in (0, FORMAT):
                raise UsageError(f"{path} has format {version}, and this release reads {FORMAT}")
            self._db.executescript("PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; COMMIT;")
            if version == 0:
                self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise UsageError(f"another batch is writing to {folder}") from error
            raise UsageError(f"{path} cannot be used: {error}") from error

    def close(self) -> None:
        self._db.close()

    def lookup(self, name: str) -> tuple[str | None, int | None] | None:
        """What the file's output was made from, and its size; None if no batch ever began it."""
        query = "SELECT made_from, output_size FROM files WHERE path = ?"
        row: tuple[str, int] | None = self._db.execute(query, [os.fsencode(name)]).fetchone()
        return row

    def _set(self, name: str, state: str, *facts: str | int | None) -> None:
        row = [os.fsencode(name), state, *facts]
        self._db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", row)

    def started(self, name: str) -> None:
        self._set(name, "started", None, None, None, None)

    def done(self, name: str, made_from: str, output_size: int, pages: int) -> None:
        self._set(name, "done", made_from, output_size, pages, None)

    def failed(self, name: str, cause: str) -> None:
        self._set(name, "failed", None, None, None, cause)
