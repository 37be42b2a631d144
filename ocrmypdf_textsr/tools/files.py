"""The user's files: finding them, naming them, and writing them whole or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class UsageError(Exception):
    """Something that the user can mend. Its message is all that they need to see."""


def find_pdfs(
    folder: Path, on_error: Callable[[OSError], object], skip: Path | None = None
) -> Iterator[Path]:
    """Every PDF under `folder`, in name order. Links to folders are not followed."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        here = Path(parent)
        folders[:] = sorted(name for name in folders if here / name != skip)
        for name in sorted(names):
            if name.lower().endswith(".pdf") and not name.startswith("._"):  # macOS's metadata
                yield here / name


def shown(text: object) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def cause_of(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__


def refuse_overwrite(target: Path, *sources: Path | None) -> None:
    if target.exists() and any(source and target.samefile(source) for source in sources):
        raise UsageError(f"{target} is an input, and inputs are never overwritten")


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """A path to write, which takes the place of `target` only if all goes well."""
    if not target.parent.is_dir():
        raise UsageError(f"there is no folder {target.parent}")
    with tempfile.TemporaryDirectory(prefix=".textsr-", dir=target.parent) as folder:
        yield Path(folder, target.name)
        Path(folder, target.name).replace(target)
