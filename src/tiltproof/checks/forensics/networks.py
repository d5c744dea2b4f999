"""The shipped forensic networks."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

from tiltproof.arrays import Array
from tiltproof.onnx_sessions import open_session, run_in_batches

Name = Literal["texture", "portrait"]
BATCH = 4  # more would not fit the cache, and takes twice as long


def logits_of(name: Name, views: Array) -> Array:
    return run_in_batches(_session(name), views, BATCH)


@cache
def _session(name: Name) -> Any:
    return open_session(files(__package__).joinpath(f"models/{name}.onnx").read_bytes())
