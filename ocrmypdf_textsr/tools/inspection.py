"""`textsr inspect`: what the plugin would do with each page, without OCR."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ocrmypdf.pdfinfo import PdfInfo
from PIL import Image, ImageSequence

from ocrmypdf_textsr.api import plan_under
from ocrmypdf_textsr.host.drawing import drawings
from ocrmypdf_textsr.host.scans import planned
from ocrmypdf_textsr.planning import Plan, Policy


@dataclass(frozen=True)
class Finding:
    page: int
    plans: list[Plan]
    old_text_layer: bool = False
    real_text: bool = False

    @property
    def enlarges(self) -> bool:
        return any(plan.enlarges for plan in self.plans)

    def record(self) -> dict[str, object]:
        return {
            "page": self.page,
            "enlarged": self.enlarges,
            "old_text_layer": self.old_text_layer,
            "real_text": self.real_text,
            "scans": [plan.record() for plan in self.plans],
        }

    def __str__(self) -> str:
        facts = [str(plan) for plan in self.plans] or ["no scan"]
        facts += ["has an old text layer"] * self.old_text_layer + [
            "has real text"
        ] * self.real_text
        return f"page {self.page}: {'; '.join(facts)}"


def inspect_file(path: Path, policy: Policy) -> Iterator[Finding]:
    """Each page of a PDF, or each frame of an image."""
    if path.suffix.lower() != ".pdf":
        with Image.open(path) as image:
            for number, frame in enumerate(ImageSequence.Iterator(image), 1):
                yield Finding(number, [plan_under(policy, frame)])
        return
    info = PdfInfo(path, max_workers=1)
    for index, drawing in enumerate(drawings(path, range(len(info)))):
        plans = [plan for _, plan in planned(drawing, policy, info[index])]
        yield Finding(index + 1, plans, drawing.has_invisible_text, bool(drawing.text))
