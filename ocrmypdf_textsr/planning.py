"""Decide what a scan needs from its measured text height and its true resolution."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

When = Literal["auto", "always", "never"]

TARGET_HEIGHT = 18.0
"""The x-height in pixels that Tesseract is given."""

_LEAST_ZOOM, _MOST_ZOOM = 1.5, 4.5
_SMALL_TEXT = 14.0
_FINE_DPI = 190.0
_SMALL_TEXT_AT_FINE_DPI = 8.0  # anything taller is just small print, well enough resolved


class Reason(StrEnum):
    """Why a scan is enlarged or left alone."""

    SMALL_TEXT = "its text is small"
    ASKED = "every page is to be enlarged"
    LARGE_TEXT = "its text is large enough"
    NO_TEXT = "no lines of text were found"
    TURNED_OFF = "enlarging is turned off"


@dataclass(frozen=True)
class Plan:
    """What to do with one scan. `zoom` is 1 exactly when it is left alone."""

    reason: Reason
    zoom: float
    text_height: float | None
    dpi: float | None

    @property
    def enlarges(self) -> bool:
        return self.zoom > 1

    def __str__(self) -> str:
        facts = [f"{self.dpi:.0f} dpi"] if self.dpi else []
        facts += [f"x-height {self.text_height:.1f} px"] if self.text_height else []
        action = f"enlarging x{self.zoom:.1f}" if self.enlarges else "leaving the scan alone"
        return f"{action}: {self.reason}" + (f" ({', '.join(facts)})" if facts else "")


def make_plan(text_height: float | None, dpi: float | None, when: When = "auto") -> Plan:
    """The decision for a scan, given what was measured."""
    small = _SMALL_TEXT_AT_FINE_DPI if dpi and dpi >= _FINE_DPI else _SMALL_TEXT
    if when == "never":
        reason = Reason.TURNED_OFF
    elif text_height and text_height < small:
        reason = Reason.SMALL_TEXT
    elif when == "always":
        reason = Reason.ASKED
    else:
        reason = Reason.LARGE_TEXT if text_height else Reason.NO_TEXT
    zoom = 1.0
    if reason in {Reason.SMALL_TEXT, Reason.ASKED}:
        zoom = min(max(TARGET_HEIGHT / (text_height or _SMALL_TEXT), _LEAST_ZOOM), _MOST_ZOOM)
    return Plan(reason, zoom, text_height, dpi)
