"""Tesseract's line recogniser, loaded from its own language file as a differentiable module."""

import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from training.tessdata import unpacked

_HAS_LEARNING_RATES = 64
_GATES_IN_TORCH_ORDER = (1, 2, 0, 3)  # Tesseract stores cell, input, forget, output


class _Reader(io.BytesIO):
    def take(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.read(struct.calcsize("<" + layout)))

    def string(self) -> str:
        return self.read(self.take("I")[0]).decode()

    def matrix(self) -> Tensor:
        mode, rows, columns, _ = self.take("Biib")
        if not mode & 1:
            raise SystemExit("Training needs Tesseract's 'fast' language files, as Debian ships")
        values = np.frombuffer(self.read(rows * columns), np.int8).reshape(rows, columns)
        scales = np.frombuffer(self.read(8 * self.take("I")[0]), "<f8")
        return torch.tensor(values * scales[:, None], dtype=torch.float32)

    def layers(self) -> Iterator[tuple[str, Any]]:
        """The leaves of the layer tree in running order, each with what it stores."""
        self.take("b")
        kind = self.string()
        flags = self.take("bbiiii")[2]
        self.string()
        if kind in {"Series", "RTLReversed", "XYTranspose"}:
            for _ in range(self.take("I")[0]):
                yield from self.layers()
            if flags & _HAS_LEARNING_RATES:
                self.read(4 * self.take("I")[0])
        elif kind in {"LSTM", "SummLSTM"}:
            self.take("i")
            yield kind, [self.matrix() for _ in range(4)]
        elif kind in {"Tanh", "Softmax"}:
            yield kind, self.matrix()
        else:
            yield kind, self.take({"Input": "5i", "Convolve": "2i", "Maxpool": "2i"}[kind])


def _lstm(gates: list[Tensor]) -> nn.LSTM:
    weights = torch.cat([gates[n] for n in _GATES_IN_TORCH_ORDER])
    hidden = len(gates[0])
    inputs = weights.shape[1] - hidden - 1
    lstm = nn.LSTM(inputs, hidden)
    lstm.load_state_dict(
        {
            "weight_ih_l0": weights[:, :inputs],
            "weight_hh_l0": weights[:, inputs:-1],
            "bias_ih_l0": weights[:, -1],
            "bias_hh_l0": torch.zeros(4 * hidden),
        }
    )
    return lstm


def _codes(unicharset: str, recoder: _Reader) -> dict[str, list[int]]:
    symbols = [" "] + [row.split(" ")[0] for row in unicharset.split("\n")[2:] if row]
    codes = [list(recoder.take(f"{recoder.take('bi')[1]}i")) for _ in range(recoder.take("I")[0])]
    return {s: code for s, code in zip(symbols, codes, strict=True) if s != "Joined"}


class Recogniser(nn.Module):
    """Reads lines `height` pixels tall, giving one distribution for every three columns."""

    def __init__(self, language: str) -> None:
        super().__init__()
        with unpacked(language) as folder:
            layers = [body for _, body in _Reader((folder / "part.lstm").read_bytes()).layers()]
            self._codes = _codes(
                (folder / "part.lstm-unicharset").read_text(encoding="utf-8"),
                _Reader((folder / "part.lstm-recoder").read_bytes()),
            )
        self._symbol = re.compile("|".join(map(re.escape, sorted(self._codes, key=len)[::-1])))
        shape, _, taps, _, *lstms, softmax = layers
        self.height: int = shape[1]
        [self.blank] = self._codes["|Broken|0|1"]
        self.convolve = nn.Conv2d(1, len(taps), 3, padding=1)
        kernels = taps[:, :-1].reshape(-1, 1, 3, 3).mT
        self.convolve.load_state_dict({"weight": kernels, "bias": taps[:, -1]})
        self.down, self.ahead, self.back, self.last = map(_lstm, lstms)
        self.classify = nn.Linear(softmax.shape[1] - 1, len(softmax))
        self.classify.load_state_dict({"weight": softmax[:, :-1], "bias": softmax[:, -1]})
        self.requires_grad_(False)

    def encode(self, text: str) -> list[int] | None:
        """The output classes that spell `text`, or None if this language cannot spell it."""
        symbols = self._symbol.findall(text)
        if "".join(symbols) != text:
            return None
        return [code for symbol in symbols for code in self._codes[symbol]]

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """From (line, 1, y, x) ink: the inner state and log-probabilities, both (x, line, n)."""
        light = (1 - 2 * ink).to(memory_format=torch.channels_last)
        maps = nn.functional.max_pool2d(self.convolve(light), 3).tanh()
        columns = maps.permute(2, 3, 0, 1).float()
        features = self.down(columns.flatten(1, 2))[0][-1].unflatten(0, columns.shape[1:3])
        state = self.back(self.ahead(features)[0].flip(0))[0].flip(0)
        return state.float(), self.classify(self.last(state)[0]).float().log_softmax(-1)
