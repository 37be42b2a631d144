"""The typefaces that text is rendered in, by script, with how often each is drawn."""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

HELD_OUT = ("PT Serif", "Clear Sans", "Yrsa", "Go Mono")
"""Never trained on: evaluation pages are set in these."""


def _weighted(weight: float, names: str) -> dict[str, float]:
    return dict.fromkeys(names.split(", "), weight)


_EUROPEAN = {
    **_weighted(8, "Liberation Serif, Liberation Sans, Nimbus Roman, Nimbus Sans"),
    **_weighted(5, "Old Standard TT, CMU Serif, C059, Carlito, Nimbus Mono PS"),
    **_weighted(
        2.5,
        "Courier Prime, GNUTypewriter, CMU Typewriter Text, Liberation Mono, Nimbus Sans Narrow, "
        "Century Catalogue, EB Garamond, P052, Open Sans, DejaVu Sans, Baskervald ADF Std, "
        "Berenis ADF Pro, GFS Didot, Caladea, Charis SIL, Linux Libertine O, Lato, Roboto",
    ),
    **_weighted(
        1,
        "URW Bookman, URW Gothic, Tlwg Typist, FreeMono, FreeSerif, FreeSans, CMU Concrete, "
        "CMU Sans Serif, CMU Bright, CMU Typewriter Text Variable Width, Cardo, Cabin, Go, "
        "DejaVu Serif, DejaVu Sans Mono, Fanwood Text, Gentium Plus, Gillius ADF, PT Sans, "
        "Goudy Bookletter 1911, Linden Hill, Linux Biolinum O, Noto Sans, Noto Serif, PT Mono, "
        "Noto Serif Display, Roboto Condensed, Roboto Slab, STIX, Tribun ADF Std, Vollkorn, "
        "Universalis ADF Std, TeX Gyre Schola, TeX Gyre Heros Cn, TeX Gyre Cursor",
    ),
    **_weighted(
        0.4,
        "Accanthis ADF Std, Anonymous Pro, Inconsolata, Courier Prime Sans, PT Sans Narrow, Z003, "
        "Go Smallcaps, GFS Artemisia, Linux Libertine Mono O",
    ),
}
FAMILIES = {
    "european": _EUROPEAN,
    "greek": _EUROPEAN | _weighted(12, "GFS Porson, GFS Didot, GFS Baskerville, GFS Neohellenic"),
    "blackletter": _weighted(3, "Blankenburg_UNZ1A, KaTeX_Fraktur") | _weighted(1, "Hamlet, Rot"),
    "arabic": _weighted(3, "Nazli, Amiri, Noto Naskh Arabic, Scheherazade")
    | _weighted(1, "Noto Sans Arabic, DejaVu Sans, Homa, Titr, FreeSerif"),
    "devanagari": _weighted(
        1,
        "Lohit Devanagari, Nakula, Sahadeva, Annapurna SIL, Noto Sans Devanagari, "
        "Noto Serif Devanagari, FreeSerif",
    ),
    "han": _weighted(3, "Noto Serif CJK SC, AR PL SungtiL GB, Noto Sans CJK SC")
    | _weighted(1, "AR PL KaitiM GB"),
}

_TEX_FOLDER = Path("/usr/share/texlive/texmf-dist/fonts")
_TEX_EUROPEAN = {
    **_weighted(
        2.5,
        "Theano Didot, Theano Modern, Theano Old Style, IM FELL English, Libre Caslon Text, "
        "BaskervilleF, QTCaslan, QTSchoolCentury, QTBookmann, Courier 10 Pitch, UM Typewriter, "
        "QTLetterGoth, GFS Bodoni, Libre Franklin, XCharter, Heuristica, Source Sans Pro",
    ),
    **_weighted(
        1,
        "Libre Baskerville, Libre Bodoni, QTBasker, QTBodini, QTGaromand, QTOldGoudy, QTOptimum, "
        "QTPalatine, QTAgateType, QTHelvetCnd, QTFuture, QTWeise, QTKorrin, QTEurotype, ETbb, fbb, "
        "Garamond Libre, Cochineal, Coelacanth, Crimson Pro, Domitian, Ibarra Real Nova, "
        "Playfair Display, Source Serif Pro, Spectral, STIX Two Text, Tempora, Merriweather, "
        "NewComputerModern08, IBM Plex Serif, IBM Plex Sans, IBM Plex Mono, Fira Sans, "
        "Montserrat, Archiv0, IM FELL English SC",
    ),
    **_weighted(
        0.4,
        "Alegreya, Alegreya SC, Arvo, Bitter, Clara, Cormorant Garamond, Inria Serif, Inria Sans, "
        "KpRoman, Antykwa Poltawskiego, Rosario, Raleway, Nunito, Chivo, Cuprum, Iwona, "
        "Comic Neue, Source Code Pro, Fira Mono, Roboto Mono, Marcellus, ocrb10, AlgolRevived, "
        "QTAncientOlive, QTAvanti, QTEraType, QTFrizQuad, QTFrank, QTHelvet-Black, QTKooper, "
        "QTGraveure, QTChanceryType, IBM Plex Sans Condensed, Cooper Hewitt",
    ),
}
TEX_FAMILIES = {
    "european": _TEX_EUROPEAN,
    "greek": _TEX_EUROPEAN,
    "blackletter": _weighted(5, "yfrak") | _weighted(2, "yswab, QTFraktur"),
    "devanagari": _weighted(1, "Shobhika, Eczar"),
}
"""Those of Debian's `texlive-fonts-extra`, which fontconfig does not list."""


@dataclass(frozen=True)
class Face:
    """One style of a family."""

    path: str
    index: int
    style: str
    characters: frozenset[str]

    @property
    def is_plain(self) -> bool:
        return not re.search("bold|ital|obli|slant|light|thin|hair|black|heavy|demi", self.style)


@cache
def _installed(in_tex: bool) -> dict[str, list[list[str]]]:
    fields = "%{family[0]}\t%{file}\t%{index}\t%{style[0]}\t%{charset};;"
    if in_tex and not _TEX_FOLDER.exists():
        raise SystemExit("Install texlive-fonts-extra, or pass --change tex_fonts=false")
    scan = ["fc-scan", f"{_TEX_FOLDER}/opentype", f"{_TEX_FOLDER}/truetype"]
    command = [*(scan if in_tex else ["fc-list"]), "--format", fields]
    listing = subprocess.check_output(command, text=True)
    families = defaultdict(list)
    for row in sorted(listing.split(";;")[:-1]):
        family, *face = row.split("\t")
        if face[0].endswith((".ttf", ".otf", ".ttc")):
            families[family].append(face)
    return families


@cache
def faces(family: str) -> list[Face]:
    """Every installed style of a family, less the hairline ones that no body text uses."""
    found, in_tex = [], any(family in names for names in TEX_FAMILIES.values())
    for path, index, style, charset in _installed(in_tex).get(family, []):
        spans = ([int(end, 16) for end in span.split("-")] for span in charset.split())
        characters = frozenset(chr(c) for span in spans for c in range(span[0], span[-1] + 1))
        if not re.search("thin|hair|extralight", style.lower()):
            found.append(Face(path, int(index), style.lower(), characters))
    if not found:
        package = "texlive-fonts-extra" if in_tex else "training/packages.txt"
        raise SystemExit(f"The font '{family}' is missing: install {package}")
    return found


def choose_face(rng: np.random.Generator, family: str, plain: bool) -> Face:
    """A plain or an emphasised style, as far as the family has one."""
    fitting = [face for face in faces(family) if face.is_plain == plain] or faces(family)
    return fitting[rng.integers(len(fitting))]


def choose_family(rng: np.random.Generator, script: str, letters: str, tex_fonts: bool) -> str:
    """Draw by weight among the script's families that have all of `letters`."""
    families = FAMILIES[script] | (TEX_FAMILIES.get(script, {}) if tex_fonts else {})
    able = [name for name in families if faces(name)[0].characters.issuperset(letters)]
    weights = np.array([families[name] for name in able])
    return able[rng.choice(len(able), p=weights / weights.sum())]
