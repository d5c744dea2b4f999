"""Opens and runs ONNX networks."""

import os
from typing import Any

import numpy as np
import onnxruntime

from tiltproof.arrays import Array


def open_session(model: bytes) -> Any:
    """One thread, which sleeps when idle: callers spread whole clips over the cores."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # failures are raised as well
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A model may name files that hold its weights, and a profile must not make us read one.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)


def run_in_batches(session: Any, views: Array, size: int) -> Array:
    batches = (views[start : start + size] for start in range(0, len(views), size))
    return np.concatenate([session.run(None, {"views": batch})[0] for batch in batches])
