"""Erase rules for a model that would keep them: blurred, they derail Tesseract's layout."""

import numpy as np

from ocrmypdf_textsr.paper import Ink, spread

# In text heights. Across, a rule must outrun the headstroke of a Devanagari word.
_SHORTEST_ACROSS, _SHORTEST_DOWN = 16, 6
_THICKEST = 1.0
_FAINTEST = 0.2


def _opened(ink: Ink, reach: tuple[int, int]) -> Ink:
    """The ink that fills a whole box of that reach."""
    return spread(spread(ink, reach, np.minimum), reach, np.maximum)


def _rules_across(ink: Ink, length: float, thickness: float) -> Ink:
    # Thickened first, a slightly skewed rule still fills its rows.
    runs = _opened(spread(ink, (1, 0), np.maximum), (0, round(length / 2)))
    runs -= _opened(runs, (round(thickness / 2) + 2, 0))  # a dark panel may hold text
    return np.where(runs > _FAINTEST, runs, 0)


def erase_rules(ink: Ink, text_height: float) -> None:
    """Take long, thin, straight lines out of `ink`, in place."""
    thickness = _THICKEST * text_height
    across = _rules_across(ink, _SHORTEST_ACROSS * text_height, thickness)
    down = _rules_across(ink.T, _SHORTEST_DOWN * text_height, thickness).T
    ink -= np.minimum(ink, np.maximum(across, down))
