"""Write a trained network as an int8 ONNX model, and check it against torch."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization

from ocrmypdf_textsr.network import FORMAT, Network
from ocrmypdf_textsr.paper import Ink
from training.data.patches import SCALE
from training.network import ALIGNMENT, HALO, Reader

_FLOAT_TOLERANCE = 1e-3  # largest difference, in ink
_INT8_TOLERANCE = 0.02  # mean difference


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inks: list[Ink]) -> None:
        self._feeds: Iterator[dict[str, Ink]] = ({"ink": ink[None, None]} for ink in inks)

    def get_next(self) -> dict[str, Ink] | None:
        return next(self._feeds, None)


def _write_float(network: Reader, path: Path, provenance: dict[str, object]) -> None:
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
    contract = {"format": FORMAT, "scale": SCALE, "halo": HALO, "alignment": ALIGNMENT}
    metadata = contract | {"training": json.dumps(provenance)}
    onnx.helper.set_model_props(model, {f"textsr.{k}": str(v) for k, v in metadata.items()})
    onnx.save(model, path)


def _differences(network: Reader, path: Path, inks: list[Ink]) -> Ink:
    with torch.no_grad():
        wanted = network(torch.from_numpy(np.stack(inks))[:, None])[:, 0].numpy()
    exported = Network(path, threads=1)
    got = np.stack([exported(ink) for ink in inks])
    differences: Ink = np.abs(got.clip(0, 1) - wanted.clip(0, 1))
    return differences


def export(network: Reader, inks: list[Ink], path: Path, provenance: dict[str, object]) -> float:
    """Calibrate on half of `inks`, check on the rest, and return the mean error of int8."""
    calibration, check = inks[::2], inks[1::2]
    with tempfile.TemporaryDirectory() as folder:
        exact, small = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        _write_float(network.eval(), exact, provenance)
        if (worst := _differences(network, exact, check).max()) > _FLOAT_TOLERANCE:
            raise SystemExit(f"ONNX differs from torch by up to {worst:.4f}")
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
