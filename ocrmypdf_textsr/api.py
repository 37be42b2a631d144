"""Enlarge a PIL image for any OCR engine, as the plugin enlarges a page."""

import numpy as np
from PIL import Image

from ocrmypdf_textsr.colours import deepened
from ocrmypdf_textsr.images import as_seen
from ocrmypdf_textsr.languages import Trait
from ocrmypdf_textsr.look import with_look_of
from ocrmypdf_textsr.model import ModelName, load_model
from ocrmypdf_textsr.planning import Plan, Policy, When
from ocrmypdf_textsr.restore import capped_size, restore


def _squared(image: Image.Image) -> tuple[Image.Image, float | None]:
    grey = as_seen(image).convert("L")
    if "dpi" not in grey.info:
        return grey, None
    across, down = grey.info["dpi"]
    dpi = min(across, down)
    size = capped_size(grey.width * dpi / across, grey.height * dpi / down)
    return grey.resize(size, Image.Resampling.BOX), dpi


def _policy(when: When, alphabetic: bool) -> Policy:
    return Policy(when, Trait(0) if alphabetic else Trait.INTRICATE)


def plan_under(policy: Policy, image: Image.Image) -> Plan:
    grey, dpi = _squared(image)
    return policy.plan(np.asarray(grey), dpi)


def plan(image: Image.Image, *, when: When = "auto", alphabetic: bool = False) -> Plan:
    """What `enlarge` would do to this image, and why."""
    return plan_under(_policy(when, alphabetic), image)


def enlarge(
    image: Image.Image,
    *,
    model: ModelName = None,
    when: When = "auto",
    alphabetic: bool = False,
    keep_look: bool = False,
    threads: int = 1,
) -> Image.Image:
    """The image's text, large and black on white; or `image` itself if it needs nothing.

    `alphabetic` promises that it has no script as intricate as Chinese, which gains speed.
    With `keep_look`, colours, rules and pictures stay. The result covers the same area, and has
    `info["dpi"]` if the input had. Raises `ModelError` if the model is missing or malformed.
    """
    loaded = load_model(model, threads)
    grey, dpi = _squared(image)
    pixels = np.asarray(grey)
    decision = _policy(when, alphabetic).plan(pixels, dpi)
    if not decision.enlarges:
        return image
    size = capped_size(grey.width * decision.zoom, grey.height * decision.zoom)
    if not keep_look:
        pixels = deepened(pixels, as_seen(image))
    result = restore(pixels, decision, loaded, size, for_ocr=not keep_look)
    if keep_look:
        result = with_look_of(as_seen(image), result)
    if dpi:
        result.info["dpi"] = (dpi * size[0] / grey.width, dpi * size[1] / grey.height)
    return result
