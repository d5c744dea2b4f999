"""The shipped forensic networks."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np

from tiltproof.arrays import Array
from tiltproof.onnx_sessions import open_session

Name = Literal["texture", "portrait"]
BATCH = 4  # more would not fit the cache, and takes twice as long


def logits_of(name: Name, views: Array) -> Array:
    parts = (views[start : start + BATCH] for start in range(0, len(views), BATCH))
    return np.concatenate([_session(name).run(None, {"views": part})[0] for part in parts])


@cache
def _session(name: Name) -> Any:
    return open_session(files(__package__).joinpath(f"models/{name}.onnx").read_bytes())
