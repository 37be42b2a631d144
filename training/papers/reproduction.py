"""Each of the papers' tables with our figures beside theirs, a plot, and a strip of crops."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm

from ocrmypdf_textsr.model import Model, load_model
from ocrmypdf_textsr.resampling import Interpolation
from training.papers import methods, published, texts
from training.papers.quality import accuracy, fidelity, rebuilt

_PICTURED = ("bicubic", "yang-2010", "walha-2012", "clustered", "mlp-100-150", "cnn-32", "original")


def _cell(ours: float, theirs: float | None = None) -> str:
    digits = 3 if ours <= 1 else 2
    cell = "" if np.isnan(ours) else f"{ours:.{digits}f}"
    return cell if theirs is None else f"{cell} ({theirs:.{digits}f})"


def _table(title: str, heads: Iterable[str], rows: Iterable[list[str]]) -> str:
    heads = ["Method", *heads]
    lines = [heads, ["---", *["--:"] * (len(heads) - 1)], *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


class Reproduction:
    """Trains each model the first time that it is needed, and keeps it in `folder`."""

    def __init__(self, folder: Path, photographs: Path | None) -> None:
        self.folder, self.photographs = folder, photographs
        self.test_set = texts.test_set()
        self.scores = cache(self._scores)

    def model(self, name: str) -> Model | None:
        if name in {"bicubic", "original"}:
            return Interpolation(2, Image.Resampling.BICUBIC) if name == "bicubic" else None
        path = self.folder / methods.file_name(name)
        if not path.exists() and name in methods.NETWORKS:
            methods.train_network(methods.NETWORKS[name], path, self.photographs)
        elif not path.exists():
            methods.train_dictionaries(methods.DICTIONARIES[name], path)
        return load_model(path)

    def _scores(self, name: str) -> tuple[float, ...]:
        """RMSE, PSNR, SSIM and OCR accuracy on the test set, and PSNR on the fonts trained on."""
        families, truths, sharps = zip(*self.test_set, strict=True)
        model = self.model(name)
        images = [rebuilt(model, sharp) for sharp in sharps]
        each = np.array(list(map(fidelity, images, sharps, strict=True)))
        seen = each[np.array(families) != texts.COURIER, 1].mean()
        return *each.mean(axis=0), accuracy(images, list(truths)), seen

    def peyrard_tables(self) -> Iterator[str]:
        rows = []
        for name, (weights, psnr, ocr) in tqdm(published.PEYRARD_SIZES.items(), "networks"):
            _, ours, _, read, seen = self.scores(name)
            rows.append([name, f"{weights:,}", _cell(ours, psnr), _cell(seen), _cell(read, ocr)])
        heads = ["Weights", "PSNR", "PSNR without Courier", "OCR %"]
        yield _table("Peyrard et al.: sizes of network", heads, rows)
        rows = [
            [name, *map(_cell, self.scores(name), (rmse, psnr, None, ocr), strict=False)]
            for name, (rmse, psnr, ocr) in published.PEYRARD_METHODS.items()
        ]
        yield _table("Peyrard et al.: methods", ["RMSE", "PSNR", "SSIM", "OCR %"], rows)

    def set5_table(self, folder: Path) -> str:
        sharps = [methods.luminance(folder / f"{name}.png", 2) for name in published.SET5_IMAGES]
        rows = []
        for name, theirs in published.SET5.items():
            ours = [fidelity(rebuilt(self.model(name), sharp), sharp, 2).psnr for sharp in sharps]
            cells = map(_cell, ours, theirs, strict=True)
            rows.append([name, *cells, _cell(sum(ours) / 5, sum(theirs) / 5)])
        return _table("Peyrard et al.: PSNR on Set5", [*published.SET5_IMAGES, "Mean"], rows)

    def walha_tables(self) -> Iterator[str]:
        for code, table in published.WALHA.items():
            text, rows = texts.PARAGRAPHS[code], []
            sharp = texts.paragraph(text, texts.TIMES, 10)
            for name, theirs in [*table.items(), ("clustered-nearest", (None,) * 3)]:
                image = rebuilt(self.model(name), sharp)
                cells = map(_cell, fidelity(image, sharp), theirs, strict=True)
                rows.append([name, *cells, _cell(accuracy([image], [text]))])
            title = f"Walha et al.: {'French' if code == 'fra' else 'English'} paragraph"
            yield _table(title, ["RMSE", "PSNR", "SSIM", "OCR %"], rows)

    def plot(self, path: Path) -> None:
        figure = Figure((6.4, 4), layout="constrained")
        axes = figure.subplots()
        for kind, colour in (("mlp", "C0"), ("cnn", "C1")):
            names = [n for n in published.PEYRARD_SIZES if n.startswith(kind) and n[-1].isdigit()]
            weights, theirs, _ = zip(*(published.PEYRARD_SIZES[n] for n in names), strict=True)
            axes.plot(weights, [self.scores(n)[1] for n in names], f"{colour}o-", label=kind)
            axes.plot(weights, theirs, f"{colour}.:", label=f"{kind}, published")
        axes.set(xscale="log", xlabel="Weights", ylabel="PSNR (dB)")
        axes.legend()
        figure.savefig(path, dpi=110)

    def strip(self, path: Path) -> None:
        sharp = texts.paragraph(texts.TEST_TEXTS[2], texts.TIMES, 10)[:28, :240]
        figure = Figure((6.4, 4.4), layout="constrained")
        for axes, name in zip(figure.subplots(len(_PICTURED)), _PICTURED, strict=True):
            axes.imshow(rebuilt(self.model(name), sharp), "gray", interpolation="nearest")
            axes.set(xticks=[], yticks=[])
            axes.set_ylabel(name, rotation=0, ha="right", va="center")
        figure.savefig(path, dpi=110)


def reproduce(models: Path, output: Path, photographs: Path | None, set5: Path | None) -> str:
    """Write the report and its pictures into `output`, and return its text."""
    for folder in (models, output):
        folder.mkdir(parents=True, exist_ok=True)
    run = Reproduction(models, photographs)
    tables = [*run.peyrard_tables(), *([run.set5_table(set5)] if set5 else []), *run.walha_tables()]
    run.plot(output / "papers-weights.png")
    run.strip(output / "papers-crops.png")
    pictures = "![PSNR against weights](papers-weights.png)\n![Crops](papers-crops.png)\n"
    text = "\n".join(["Published figures are in brackets.\n", *tables, pictures])
    (output / "report.md").write_text(text, encoding="utf-8")
    return text
