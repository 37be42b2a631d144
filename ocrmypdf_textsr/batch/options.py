"""The user's OCRmyPDF options: checked once, and then turned into each file's command line."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ocrmypdf._validation import check_options
from ocrmypdf.cli import get_options_and_plugins
from ocrmypdf.exceptions import ExitCodeException
from pydantic import ValidationError

from ocrmypdf_textsr.host.settings import Settings
from ocrmypdf_textsr.model import identify_model
from ocrmypdf_textsr.tools.files import UsageError, cause_of

# PDF/A conversion may encode the images anew, so it is left for the user to ask for.
_DEFAULTS = ("--plugin", "ocrmypdf_textsr", "--output-type", "pdf", "--quiet")


@dataclass(frozen=True)
class Options:
    given: tuple[str, ...]
    directory: Path
    """Where the relative paths in `given` start."""
    sidecars: bool
    reports: bool
    has_mode: bool
    may_break_signatures: bool
    model_hash: str

    @classmethod
    def checked(cls, given: list[str], sidecars: bool, reports: bool) -> Self:
        files = ["--", os.devnull, "out.pdf"]
        try:
            parsed, plugins = get_options_and_plugins([*_DEFAULTS, *given, *files])
            check_options(parsed, plugins)
        except ValidationError as error:
            raise UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error
        except (ValueError, ImportError, ExitCodeException) as error:
            raise UsageError(cause_of(error)) from error
        settings, has_mode = Settings.of(parsed), parsed.mode != "default"
        if parsed.sidecar or settings.report:
            raise UsageError("each file needs its own: give --sidecars or --reports before the --")
        if not has_mode and (parsed.deskew or parsed.clean_final or parsed.remove_background):
            raise UsageError(
                "old text is replaced with --redo-ocr, which cannot alter the page's image: "
                "add --force-ocr or --skip-text"
            )
        may_break, model = parsed.invalidate_digital_signatures, identify_model(settings.model)
        return cls(
            tuple(given), Path.cwd(), sidecars, reports, has_mode, may_break, model["sha256"]
        )

    @property
    def fingerprint(self) -> str:
        """Changes when the outputs would."""
        facts = [self.given, self.sidecars, self.reports, self.model_hash]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]

    def command(self, source: Path, output: Path, cores: int, has_form: bool) -> list[str]:
        """OCRmyPDF cannot redo a fillable form, so there only pages without text are read."""
        own = [] if self.has_mode else ["--skip-text" if has_form else "--redo-ocr"]
        own += [f"--sidecar={output}.txt"] * self.sidecars
        own += [f"--textsr-report={output}.json"] * self.reports
        return [*_DEFAULTS, f"--jobs={cores}", *self.given, *own, "--", str(source), str(output)]
