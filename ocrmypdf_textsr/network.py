"""Run an ONNX model. The only owner of an ONNX Runtime session."""

from pathlib import Path

import numpy as np
import onnxruntime

from ocrmypdf_textsr.model import ModelError
from ocrmypdf_textsr.paper import Ink

FORMAT = "1"
_LIMITS = {"scale": (2, 8), "halo": (0, 256), "alignment": (1, 64)}

onnxruntime.disable_telemetry_events()


class Network:
    """A `Model` whose file states its own contract; see docs/models.md."""

    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # tiles vary in size, so plans would only pile up
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), options, providers=["CPUExecutionProvider"]
            )
            self.scale, self.halo, self.alignment = self._contract()
            height, width = 2 * self.alignment, 3 * self.alignment
            if self(np.zeros((height, width), np.float32)).shape != (
                height * self.scale,
                width * self.scale,
            ):
                raise ValueError(f"it does not enlarge by {self.scale} as it states")
        except Exception as error:  # ONNX Runtime's errors share no narrower base class
            cause = " ".join(str(error).split())
            raise ModelError(f"model '{path}' cannot be used: {cause}") from error

    def _contract(self) -> list[int]:
        metadata = self._session.get_modelmeta().custom_metadata_map
        if (found := metadata.get("textsr.format", "none")) != FORMAT:
            raise ValueError(f"its textsr.format is {found}, and this release reads {FORMAT}")
        for key, (least, most) in _LIMITS.items():
            value = metadata.get(f"textsr.{key}", "")
            if not (value.isdecimal() and least <= int(value) <= most):
                raise ValueError(f"its textsr.{key} must be from {least} to {most}")
        return [int(metadata[f"textsr.{key}"]) for key in _LIMITS]

    def __call__(self, ink: Ink) -> Ink:
        enlarged: Ink = self._session.run(None, {"ink": ink[None, None]})[0]
        return enlarged[0, 0]
