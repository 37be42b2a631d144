"""The self-contained HTML page of a comparison. All text passes through the template's escaping."""

import base64
import io
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from ocrmypdf import BoundingBox
from PIL import Image

from ocrmypdf_textsr.reread.doubts import box_of
from ocrmypdf_textsr.scoring import errors
from ocrmypdf_textsr.tools.comparison import ReadPage, changes

_MOST_PICTURED = 40
_EXCERPT_LINES = 5


def _data_url(image: Image.Image) -> str:
    image.save(stream := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()


def _padded(box: BoundingBox) -> BoundingBox:
    margin = 0.3 * box.height
    return BoundingBox(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


def _excerpt(page: ReadPage) -> BoundingBox:
    """A few lines from the longest one down."""
    if not page.tree.lines:
        return BoundingBox(0.25, 0.4, 0.75, 0.6)
    line = box_of(max(page.tree.lines, key=lambda line: len(line.children)))
    right = min(line.right, line.left + 30 * line.height)
    bottom = min(1, line.top + 1.3 * _EXCERPT_LINES * line.height)
    return BoundingBox(line.left, line.top, right, max(bottom, line.bottom))


def _page(number: int, before: ReadPage, after: ReadPage) -> dict[str, Any]:
    changed = list(changes(before.tree, after.tree))
    boxes = [_excerpt(after), *(_padded(change.box) for change in changed[:_MOST_PICTURED])]
    excerpt, *pictures = zip(
        *(map(_data_url, p.crops(boxes)) for p in (before, after)), strict=True
    )
    return {"number": number, "excerpt": excerpt, "pictures": pictures, "changes": changed}


def summary(pages: dict[int, ReadPage], truth: str | None) -> dict[str, float]:
    """Counts, and the rest in percent."""
    counts = [len(page.tree.words) for page in pages.values()]
    weighted = sum(page.confidence * n for page, n in zip(pages.values(), counts, strict=True))
    figures = {"words": sum(counts), "confidence": round(weighted / max(1, sum(counts)), 1)}
    if truth is not None:
        rates = errors(truth, "\n".join(page.text for page in pages.values()))
        figures |= {f"{kind}_error": round(rate.percent, 1) for kind, rate in rates.items()}
    return figures


def render(
    name: str,
    before: dict[int, ReadPage],
    after: dict[int, ReadPage],
    summaries: dict[str, dict[str, float]],
) -> str:
    loader = PackageLoader("ocrmypdf_textsr", "tools")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    pages = [_page(number, before[number], after[number]) for number in after if number in before]
    return templates.get_template("comparison.html").render(name=name, pages=pages, **summaries)
