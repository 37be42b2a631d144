"""Run an ONNX model. The only owner of an ONNX Runtime session."""

from pathlib import Path

import numpy as np
import onnxruntime

from ocrmypdf_textsr.model import Model, bilevel_partner, check_contract, load_model
from ocrmypdf_textsr.paper import Ink

PREFIX = "textsr."
_LIMITS = {"scale": (2, 8), "halo": (0, 256), "alignment": (1, 64), "tile": (16, 2048)}

onnxruntime.disable_telemetry_events()


class Network:
    """A `Model` whose file states its own contract; see docs/models.md."""

    is_gentle = False

    def __init__(self, path: Path, threads: int) -> None:
        self._partner, self._threads = bilevel_partner(path), threads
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
        if self(trial).shape != (trial.shape[0] * self.scale, trial.shape[1] * self.scale):
            raise ValueError(f"it does not enlarge by {self.scale} as it states")

    def for_bilevel(self) -> Model:
        """The partner is loaded only here: most documents never need it."""
        return load_model(self._partner, self._threads) if self._partner else self

    def __call__(self, ink: Ink) -> Ink:
        enlarged: Ink = self._session.run(None, {"ink": ink[None, None]})[0][0, 0]
        return enlarged
