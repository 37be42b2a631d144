"""What each bundled model is made of. `python -m training train NAME` follows one."""

from dataclasses import dataclass, field

type Damage = dict[str, tuple[float, float, float, float]]
"""Each kind's share of the patches, and its least, likeliest and greatest x-height in pixels."""


def _damage() -> Damage:
    return {
        "grey": (0.68, 3, 4.4, 12),
        "bilevel": (0.1, 4.4, 5.8, 12),
        "fax": (0.1, 4.4, 5.8, 12),
        "reduced": (0.12, 3.8, 5.2, 12),
    }


def _languages() -> dict[str, float]:
    european = {"eng": 42, "fra": 20, "deu": 11, "spa": 2, "pol": 2, "rus": 3}
    others = {"grc": 3, "frk": 3.5, "fas": 3, "ara": 1.5, "hin": 2, "san": 2, "chi_sim": 5}
    return {code: share / 100 for code, share in (european | others).items()}


@dataclass(frozen=True)
class Recipe:
    """One step learns from a batch of `patches` patches, all in one language."""

    steps: int = 20_000
    patches: int = 192
    round_batches: int = 50  # made at a time, and then each learnt from `repeats` times
    repeats: int = 4
    languages: dict[str, float] = field(default_factory=_languages)
    scanned_share: float = 0.3  # of the sheets, in a language that has real scans
    reset_share: float = 0.15  # of the other Latin sheets: new text in a real scan's letters
    damage: Damage = field(default_factory=_damage)
    harmed_share: float = 0.15  # of the patches, with a blemish or a mishap as well
    tex_fonts: bool = True  # also the families of TeX Live, a large download
    widths: tuple[int, int, int] = (32, 64, 128)  # maps at full, half and quarter resolution
    encoders: int = 2  # blocks at full resolution before the coarser ones
    word_blocks: int = 2  # further blocks at a quarter of it
    decoders: int = 1  # blocks at full resolution after the coarser ones
    learning_rate: float = 1.6e-3
    decay_share: float = 0.8  # the rate is constant, then falls to zero over this share
    pixels_only_steps: int = 600  # the recogniser's gradient is noise until letters form
    reading_pull: float = 16.0  # the recogniser's gradient against the pixel loss's
    state_weight: float = 15.0  # matching the recogniser's inner state, against its CTC loss
    self_taught: bool = False  # only copy what the first weights make of each patch, unharmed
    corrects: str = ""  # a model's name or file; the network is then its corrector
    seed: int = 0


RECIPES = {
    "reader": Recipe(),
    "reader-bilevel": Recipe(  # with --start-from models/reader.pt
        steps=2400,
        patches=16,
        round_batches=10,
        repeats=1,
        scanned_share=0.25,
        reset_share=0.2,
        damage={"bilevel": (1, 3.9, 5.5, 12)},
        learning_rate=5e-4,
        decay_share=0.9,
        pixels_only_steps=0,
        seed=960,
    ),
    "reader-corrector": Recipe(  # with --start-from models/reader.pt
        steps=6250,
        patches=12,
        round_batches=10,
        repeats=1,
        reset_share=0.2,
        damage={"jpeg": (1, 3, 4.3, 7.2)},
        harmed_share=0.1,
        learning_rate=3e-4,
        decay_share=0.9,
        pixels_only_steps=0,
        corrects="reader",
        seed=1100,
    ),
    "tiny": Recipe(
        steps=12,
        round_batches=3,
        repeats=2,
        tex_fonts=False,
        languages={"eng": 1},
        widths=(16, 16, 16),
        patches=2,
        pixels_only_steps=8,
    ),
}
