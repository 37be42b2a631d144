"""Decide what a scan needs from its measured text height and its true resolution."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, Self

from ocrmypdf_textsr.grids import Grid, find_grid
from ocrmypdf_textsr.languages import Trait, traits_of
from ocrmypdf_textsr.lines import find_lines
from ocrmypdf_textsr.measure import is_thresholded, is_washed_out, measure_text, softness
from ocrmypdf_textsr.paper import Grey
from ocrmypdf_textsr.screens import descreened

When = Literal["auto", "always", "never"]

TARGET_HEIGHT = 15.0
"""The x-height in pixels that Tesseract is given, in most scripts."""

_STACKED_HEIGHT = 10.0  # marks are then too small for Tesseract to make lines of
_LEAST_ZOOM, _MOST_ZOOM = 1.5, 4.5
_SMALL_TEXT = 14.0
_SMALL_CAPITALS = 18.0  # a receipt's, at 150 dpi
_TALL, _BEST_HEIGHT = 11.0, 8.0  # of an alphabet, for a network
_FINE_DPI = 190.0
_SMALL_TEXT_AT_FINE_DPI = 8.0  # anything taller is just small print, well enough resolved
_CLEAR_LINES = 10.0  # the traces of a smoothed screen have a strength under 3
_LEAST_STRETCH, _MOST_STRETCH = 2.6, 6.0
_SMALL_TEXT_ONCE_SHRUNK = 7.5
_X_HEIGHT_POINTS, _USUAL_X_HEIGHT_POINTS = (2.5, 12.0), 5.0


def _is_fine(dpi: float | None) -> bool:
    return (dpi or 0) >= _FINE_DPI


class Reason(StrEnum):
    """Why a scan is enlarged or left alone."""

    SMALL_TEXT = "its text is small"
    STRETCHED = "it is a coarse scan that was interpolated"
    ASKED = "every page is to be enlarged"
    LARGE_TEXT = "its text is large enough"
    WASHED_OUT = "its marks are too faint to tell from grain"
    NO_TEXT = "no lines of text were found"
    TURNED_OFF = "enlarging is turned off"


@dataclass(frozen=True)
class Plan:
    """What to do with one scan. Its pixels are shrunk by `stretch` before the model sees them."""

    reason: Reason
    zoom: float
    text_height: float | None
    dpi: float | None
    stretch: float = 1.0
    alphabetic: bool = False
    grid: Grid | None = None
    """Where exactly the coarse pixels of a stretched scan lie, if that can be told."""
    is_screened: bool = False
    """Whether it has a dot screen, without which its text was measured."""
    is_sideways: bool = False
    """Whether an alphabet's lines run down the scan. A network knows only upright letters."""
    is_familiar: bool = True
    """Whether the networks know its script well."""

    @property
    def enlarges(self) -> bool:
        return self.reason in {Reason.SMALL_TEXT, Reason.STRETCHED, Reason.ASKED}

    @property
    def shrink(self) -> float:
        """For a network. Tall text then takes less time, and loses its dot screens and grain."""
        height = self.text_height or 0
        is_tall = self.alphabetic and height / self.stretch > _TALL
        return height / _BEST_HEIGHT if is_tall else self.stretch

    @property
    def dpi_correction(self) -> float:
        """1, unless the dpi makes running text absurdly large or small: then what would mend it.

        Tesseract sizes its noise and line filters by the dpi that it is told.
        """
        if not (self.dpi and self.text_height):
            return 1
        points, (least, most) = self.text_height * 72 / self.dpi, _X_HEIGHT_POINTS
        return 1 if least <= points <= most else points / _USUAL_X_HEIGHT_POINTS

    def record(self) -> dict[str, object]:
        """The plan as it appears in JSON output."""
        return {
            "enlarged": self.enlarges,
            "reason": self.reason.name.lower(),
            "why": self.reason.value,
            "dpi": self.dpi and round(self.dpi, 1),
            "text_height": self.text_height and round(self.text_height, 1),
            "zoom": round(self.zoom, 2),
            "stretch": round(self.stretch, 2),
        }

    def __str__(self) -> str:
        facts = [f"{self.dpi:.0f} dpi"] if self.dpi else []
        facts += [f"x-height {self.text_height:.1f} px"] if self.text_height else []
        action = (
            f"enlarging x{self.zoom * self.stretch:.1f}"
            if self.enlarges
            else "leaving the scan alone"
        )
        return f"{action}: {self.reason}" + (f" ({', '.join(facts)})" if facts else "")


@dataclass(frozen=True)
class Policy:
    """Which scans to enlarge. Chinese needs more pixels than an alphabet does."""

    when: When = "auto"
    traits: Trait = Trait.INTRICATE

    @classmethod
    def for_languages(cls, languages: Iterable[str], when: When = "auto") -> Self:
        """As Tesseract names them."""
        return cls(when, traits_of(languages))

    @property
    def alphabetic(self) -> bool:
        return Trait.INTRICATE not in self.traits

    def plan(self, grey: Grey, dpi: float | None) -> Plan:
        """Measure a scan and decide what it needs."""
        if self.when == "never":
            return Plan(Reason.TURNED_OFF, 1, None, dpi)
        if grid := find_grid(grey):
            coarse = self._measured(grid.old_pixels(grey), dpi and dpi / grid.pitch)
            if coarse.reason == Reason.SMALL_TEXT and coarse.text_height:
                zoom, height = max(coarse.zoom / grid.pitch, 1), coarse.text_height * grid.pitch
                return replace(
                    coarse,
                    reason=Reason.STRETCHED,
                    zoom=zoom,
                    text_height=height,
                    dpi=dpi,
                    stretch=grid.pitch,
                    grid=grid,
                )
        plan = self._measured(grey, dpi)
        is_settled = not plan.enlarges and _is_fine(dpi)
        if is_settled or (smooth := descreened(grey)) is grey:
            return plan
        if not plan.text_height and find_lines(smooth).strength < _CLEAR_LINES:
            return plan
        return replace(self._measured(smooth, dpi), is_screened=True)

    def _measured(self, grey: Grey, dpi: float | None) -> Plan:
        # A fine scan's smallest "type" may be a dot screen.
        height, is_sideways = measure_text(grey, heed_small_print=not _is_fine(dpi))
        plan = self._for_height(grey, dpi, height)
        is_familiar = Trait.UNFAMILIAR not in self.traits
        return replace(plan, is_sideways=is_sideways and self.alphabetic, is_familiar=is_familiar)

    def _small(self, grey: Grey, dpi: float | None) -> float:
        """The x-height under which enlarging pays."""
        if _is_fine(dpi) or (Trait.VERTICAL in self.traits and is_thresholded(grey)):
            return _SMALL_TEXT_AT_FINE_DPI
        return _SMALL_CAPITALS if self.alphabetic else _SMALL_TEXT

    def _for_height(self, grey: Grey, dpi: float | None, height: float | None) -> Plan:
        if height and self.when == "auto" and is_washed_out(grey, height):
            return Plan(Reason.WASHED_OUT, 1, height, dpi)
        is_stacked = Trait.STACKED in self.traits
        target, least = (_STACKED_HEIGHT, 1) if is_stacked else (TARGET_HEIGHT, _LEAST_ZOOM)
        zoom = target / (height or _SMALL_TEXT)
        if height and height > _SMALL_TEXT_AT_FINE_DPI:
            stretch = min(softness(grey), _MOST_STRETCH)
            if stretch >= _LEAST_STRETCH and height / stretch < _SMALL_TEXT_ONCE_SHRUNK:
                return Plan(Reason.STRETCHED, max(zoom, 1), height, dpi, stretch)
        zoom = min(max(zoom, least), _MOST_ZOOM)
        if height and height < self._small(grey, dpi):
            return Plan(Reason.SMALL_TEXT, zoom, height, dpi, alphabetic=self.alphabetic)
        if self.when == "always":
            return Plan(Reason.ASKED, zoom, height, dpi)
        return Plan(Reason.LARGE_TEXT if height else Reason.NO_TEXT, 1, height, dpi)
