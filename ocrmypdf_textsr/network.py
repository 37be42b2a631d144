"""Run an ONNX model. The only owner of an ONNX Runtime session."""

from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from ocrmypdf_textsr.jpeg import BLOCK
from ocrmypdf_textsr.model import Model, check_contract, load_model, partners, refusing
from ocrmypdf_textsr.paper import Ink

PREFIX = "textsr."
_LIMITS = {"scale": (2, 8), "halo": (0, 256), "alignment": (1, 64), "tile": (16, 2048)}

onnxruntime.disable_telemetry_events()


class Network:
    """A `Model` whose file states its own contract; see docs/models.md."""

    is_gentle = False

    def __init__(self, path: Path, threads: int, draft_scale: int | None = None) -> None:
        """With `draft_scale`, it is the corrector of a model that enlarges by that much."""
        self._partners, self._threads = partners(path), threads
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # tiles vary in size, so plans would only pile up
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            path.read_bytes(), options, providers=["CPUExecutionProvider"]
        )
        metadata = self._session.get_modelmeta().custom_metadata_map
        stated = {k.removeprefix(PREFIX): v for k, v in metadata.items() if k.startswith(PREFIX)}
        self.scale, self.halo, self.alignment, self.tile = check_contract(stated, _LIMITS).values()
        trial = np.zeros((2 * self.alignment, 3 * self.alignment), np.float32)
        wanted = np.zeros(np.multiply(trial.shape, self.scale), np.float32)
        if draft_scale not in {None, self.scale}:
            raise ValueError(f"its scale must be {draft_scale}, like that of its model")
        hints = {"draft": wanted, "steps": np.ones((BLOCK, BLOCK), np.float32)}
        if self(trial, **(hints if draft_scale else {})).shape != wanted.shape:
            raise ValueError(f"it does not enlarge by {self.scale} as it states")

    def for_bilevel(self) -> Model:
        """The partner is loaded only here: most documents never need it."""
        path = self._partners.get("bilevel")
        return load_model(path, self._threads) if path else self

    @cached_property
    def corrector(self) -> Network | None:
        if not (path := self._partners.get("corrector")):
            return None
        with refusing(path):
            return Network(path, self._threads, self.scale)

    def __call__(self, ink: Ink, **hints: Ink) -> Ink:
        feed = {name: maps[None, None] for name, maps in {"ink": ink, **hints}.items()}
        enlarged: Ink = self._session.run(None, feed)[0][0, 0]
        return enlarged
