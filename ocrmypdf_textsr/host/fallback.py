"""Whatever goes wrong in the plugin, OCRmyPDF can still do what it would have without it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ocrmypdf_textsr.model import log


@contextmanager
def or_else(consequence: str) -> Iterator[list[str]]:
    """Turn a failure into a warning. The list that it yields then holds the cause."""
    causes: list[str] = []
    try:
        yield causes
    except Exception as error:
        causes.append(str(error) or type(error).__name__)
        log.warning("textsr: %s: %s", consequence, causes[0])
        log.debug("textsr: the failure in full", exc_info=True)
