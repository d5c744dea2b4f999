"""Networks to small ONNX files."""

from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

# Smaller constants are not worth rounding, and may be coordinates that need their precision.
SMALLEST_HALVED = 2000


def to_onnx(
    network: nn.Module, example: Tensor, outputs: Sequence[str], free_axes: Sequence[int] = ()
) -> bytes:
    """Keeps the first outputs, named `outputs`. Weights are stored in float16 and run in float32."""
    program = torch.onnx.export(
        network.eval(),
        (example,),
        input_names=["views"],
        output_names=list(outputs),
        dynamic_shapes=[dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC)],
        verbose=False,
    )
    assert program
    model = program.model_proto
    model = onnx.utils.Extractor(model).extract_model(["views"], list(outputs))
    graph = model.graph
    for weights in graph.initializer:
        values, name = numpy_helper.to_array(weights), weights.name
        if values.dtype == np.float32 and values.size >= SMALLEST_HALVED:
            weights.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            )
    # The exporter notes each node's source file, which is of no use to anyone else.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    return bytes(model.SerializeToString())
