"""Write a trained network as an ONNX model, and check it against torch."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from ocrmypdf_textsr.model import FORMAT
from ocrmypdf_textsr.network import PREFIX, Network
from ocrmypdf_textsr.paper import Ink

_FLOAT_TOLERANCE = 1e-3  # largest difference, in ink
_INT8_TOLERANCE = 0.02  # mean difference


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inks: list[Ink]) -> None:
        self._feeds: Iterator[dict[str, Ink]] = ({"ink": ink[None, None]} for ink in inks)

    def get_next(self) -> dict[str, Ink] | None:
        return next(self._feeds, None)


def _write_float(network: nn.Module, path: Path, metadata: Mapping[str, object]) -> None:
    torch.onnx.export(
        network,
        (torch.zeros(1, 1, 16, 16),),
        path,
        input_names=["ink"],
        output_names=["enlarged"],
        dynamic_axes={"ink": {2: "height", 3: "width"}, "enlarged": {2: "rows", 3: "columns"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    stated = {"format": FORMAT, **metadata}
    onnx.helper.set_model_props(model, {PREFIX + k: json.dumps(v) for k, v in stated.items()})
    onnx.save(model, path)


def _differences(network: nn.Module, path: Path, inks: list[Ink]) -> Ink:
    with torch.no_grad():
        wanted = network(torch.from_numpy(np.stack(inks))[:, None])[:, 0].numpy()
    exported = Network(path, threads=1)
    got = np.stack([exported(ink) for ink in inks])
    differences: Ink = np.abs(got.clip(0, 1) - wanted.clip(0, 1))
    return differences


def export(network: nn.Module, inks: list[Ink], path: Path, metadata: Mapping[str, object]) -> None:
    """Write the network as it is, and check it on `inks`."""
    _write_float(network.eval(), path, metadata)
    if (worst := _differences(network, path, inks).max()) > _FLOAT_TOLERANCE:
        raise SystemExit(f"ONNX differs from torch by up to {worst:.4f}")


def export_int8(
    network: nn.Module, inks: list[Ink], path: Path, metadata: Mapping[str, object]
) -> float:
    """Calibrate on half of `inks`, check on the rest, and return the mean error of int8."""
    calibration, check = inks[::2], inks[1::2]
    with tempfile.TemporaryDirectory() as folder:
        exact, small = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        export(network, check, exact, metadata)
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        # Seven-bit weights cannot overflow the 16-bit sums of x86 CPUs without VNNI.
        quantization.quantize_static(
            exact,
            small,
            _Samples(calibration),
            quant_format=quantization.QuantFormat.QOperator,
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
        )
        if (mean := float(_differences(network, small, check).mean())) > _INT8_TOLERANCE:
            raise SystemExit(f"The int8 model differs from torch by {mean:.4f} on average")
        path.write_bytes(small.read_bytes())
    return mean
