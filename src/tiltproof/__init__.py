"""Tells whether the identity document in a phone video or photo is physically genuine."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# ONNX Runtime reads this as it loads. Its API's switch comes too late to stop the uploader and the device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from tiltproof.engine.enrolment import enroll
    from tiltproof.engine.observation import Input
    from tiltproof.engine.profile import Profile
    from tiltproof.engine.result import Result
    from tiltproof.engine.shelf import load_profiles
    from tiltproof.engine.verifier import Verifier
    from tiltproof.errors import TiltproofError
    from tiltproof.media import Limits

__all__ = ["Input", "Limits", "Profile", "Result", "TiltproofError", "Verifier", "enroll", "load_profiles"]

# Imported on first use, so that `tiltproof --help` does not wait for OpenCV.
_HOMES = {
    "Input": "engine.observation",
    "Limits": "media",
    "Profile": "engine.profile",
    "Result": "engine.result",
    "TiltproofError": "errors",
    "Verifier": "engine.verifier",
    "enroll": "engine.enrolment",
    "load_profiles": "engine.shelf",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
