"""Write a trained network as an ONNX model, and check it against torch."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from ocrmypdf_textsr.model import FORMAT
from ocrmypdf_textsr.network import PREFIX, Network
from ocrmypdf_textsr.paper import Ink
from training.data.patches import SCALE
from training.feeds import Feed, stacked

_FLOAT_TOLERANCE = 1e-3  # largest difference, in ink
_INT8_TOLERANCE = 0.02  # mean difference
_EXACT = "/bounds/"  # a corrector's cosine transform needs more than eight bits


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, feeds: list[Feed]) -> None:
        self._feeds = ({name: maps[None, None] for name, maps in feed.items()} for feed in feeds)

    def get_next(self) -> Feed | None:
        return next(self._feeds, None)


def _write_float(
    network: nn.Module, feed: Feed, path: Path, metadata: Mapping[str, object]
) -> None:
    small, large = {2: "height", 3: "width"}, {2: "rows", 3: "columns"}
    torch.onnx.export(
        network,
        stacked([feed]),
        path,
        input_names=list(feed),
        output_names=["enlarged"],
        dynamic_axes={"ink": small, "enlarged": large} | {k: large for k in feed if k == "draft"},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    stated = {"format": FORMAT, **metadata}
    onnx.helper.set_model_props(model, {PREFIX + k: json.dumps(v) for k, v in stated.items()})
    onnx.save(model, path)


def _differences(network: nn.Module, path: Path, feeds: list[Feed]) -> Ink:
    with torch.no_grad():
        wanted = network(*stacked(feeds))[:, 0].numpy()
    exported = Network(path, 1, SCALE if "draft" in feeds[0] else None)
    got = np.stack([exported(**feed) for feed in feeds])
    differences: Ink = np.abs(got.clip(0, 1) - wanted.clip(0, 1))
    return differences


def export(
    network: nn.Module, feeds: list[Feed], path: Path, metadata: Mapping[str, object]
) -> None:
    """Write the network as it is, and check it on `feeds`."""
    _write_float(network.eval(), feeds[0], path, metadata)
    if (worst := _differences(network, path, feeds).max()) > _FLOAT_TOLERANCE:
        raise SystemExit(f"ONNX differs from torch by up to {worst:.4f}")


def export_int8(
    network: nn.Module, feeds: list[Feed], path: Path, metadata: Mapping[str, object]
) -> float:
    """Calibrate on half of `feeds`, check on the rest, and return the mean error of int8."""
    calibration, check = feeds[::2], feeds[1::2]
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
            nodes_to_exclude=[n.name for n in onnx.load(exact).graph.node if _EXACT in n.name],
            per_channel=True,
            reduce_range=True,
        )
        if (mean := float(_differences(network, small, check).mean())) > _INT8_TOLERANCE:
            raise SystemExit(f"The int8 model differs from torch by {mean:.4f} on average")
        path.write_bytes(small.read_bytes())
    return mean
