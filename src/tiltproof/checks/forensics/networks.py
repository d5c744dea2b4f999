"""The shipped forensic networks."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

from tiltproof.arrays import Array
from tiltproof.onnx_sessions import open_session

Name = Literal["texture", "portrait"]


def logits_of(name: Name, views: Array) -> Array:
    logits: Array = _session(name).run(None, {"views": views})[0]
    return logits


@cache
def _session(name: Name) -> Any:
    return open_session(files(__package__).joinpath(f"models/{name}.onnx").read_bytes())
