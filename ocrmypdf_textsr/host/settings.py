"""The plugin's options, read the same way from the command line and from `ocrmypdf.ocr`."""

import argparse
import os
from dataclasses import dataclass, fields
from typing import Self, get_args

from ocrmypdf import OcrOptions
from ocrmypdf.exceptions import BadArgsError

from ocrmypdf_textsr.model import ModelName
from ocrmypdf_textsr.planning import When

_PREFIX = "textsr_"


@dataclass(frozen=True)
class Settings:
    """Each field is the option `--textsr-FIELD` and the keyword `textsr_FIELD`."""

    model: ModelName = None
    when: When = "auto"
    visible: bool = False
    reread: bool = False
    report: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.when not in get_args(When):
            raise BadArgsError(f"--textsr-when must be auto, always or never, not {self.when!r}")
        if not isinstance(self.model, str | os.PathLike | None):
            raise BadArgsError(f"--textsr-model must be a name or a path, not {self.model!r}")
        if not isinstance(self.report, str | os.PathLike | None):
            raise BadArgsError(f"--textsr-report must be a path, not {self.report!r}")
        for name, value in (("visible", self.visible), ("reread", self.reread)):
            if not isinstance(value, bool):
                raise BadArgsError(f"textsr_{name} must be True or False, not {value!r}")

    @classmethod
    def of(cls, options: OcrOptions) -> Self:
        """The Python API skips argparse and accepts any keyword, so all checking is here."""
        known = [_PREFIX + field.name for field in fields(cls)]
        given = {
            key: value for key, value in options.extra_attrs.items() if key.startswith("textsr")
        }
        if unknown := sorted(given.keys() - known):
            raise BadArgsError(f"unknown option {unknown[0]}: the plugin takes {', '.join(known)}")
        return cls(**{key.removeprefix(_PREFIX): value for key, value in given.items()})


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "Text super-resolution", "Enlarge low-resolution scans for OCR"
    )
    group.add_argument(
        "--textsr-model",
        metavar="NAME|PATH",
        help="reader (the default), sparse (the default without ONNX Runtime), peyrard-cnn, "
        "peyrard-mlp, or a model file.",
    )
    group.add_argument(
        "--textsr-when",
        metavar="|".join(get_args(When)),
        default=Settings.when,
        help="Which scans to enlarge. 'auto', the default, takes those whose text is small.",
    )
    group.add_argument(
        "--textsr-visible",
        action="store_true",
        help="Also put the enlarged scans on the visible page, with their colours and pictures.",
    )
    group.add_argument(
        "--textsr-reread",
        action="store_true",
        help="Read doubtful words again from other views of the scan, and keep the best supported.",
    )
    group.add_argument(
        "--textsr-report",
        metavar="FILE.json",
        help="Record what was measured and done on each page, and where readings disagreed.",
    )
