"""What each bundled model is made of. `python -m training train NAME` follows one."""

from dataclasses import dataclass, field


def _languages() -> dict[str, float]:
    european = {"eng": 38, "fra": 21, "deu": 12, "spa": 2, "pol": 2, "rus": 3}
    others = {"grc": 3, "frk": 4, "fas": 3.5, "ara": 1.5, "hin": 2, "san": 2, "chi_sim": 6}
    return {code: share / 100 for code, share in (european | others).items()}


@dataclass(frozen=True)
class Recipe:
    """One step is `batches` batches of `patches` patches, each batch in one language."""

    steps: int = 20_000
    batches: int = 2
    patches: int = 6
    sheets: int = 8000
    languages: dict[str, float] = field(default_factory=_languages)
    scanned_share: float = 0.5  # of the patches, in a language that has real scans
    widths: tuple[int, int, int] = (32, 64, 128)  # maps at full, half and quarter resolution
    decoders: int = 1  # blocks at full resolution after the coarser ones
    learning_rate: float = 1.6e-3
    decay_share: float = 0.8  # the rate is constant, then falls to zero over this share
    pixels_only_steps: int = 600  # the recogniser's gradient is noise until letters form
    reading_pull: float = 16.0  # the recogniser's gradient against the pixel loss's
    state_weight: float = 15.0  # matching the recogniser's inner state, against its CTC loss
    seed: int = 0


RECIPES = {
    "reader": Recipe(),
    "tiny": Recipe(
        steps=12,
        sheets=4,
        languages={"eng": 1},
        widths=(16, 16, 16),
        patches=2,
        pixels_only_steps=8,
    ),
}
