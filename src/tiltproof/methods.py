"""Finds a method by name."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from tiltproof.errors import TiltproofError


def find_method(name: str) -> Any:
    """Import `module:Class`, also from the working folder. Only the user names a module, never a profile."""
    if ":" not in name:
        raise TiltproofError(
            "unknown_method", f"There is no method '{name}'. Name one of your own as module:Class."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        method = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise TiltproofError("unknown_method", f"The method '{name}' cannot be loaded: {error}.") from error
    if missing := [part for part in ("name", "view", "fit") if not hasattr(method, part)]:
        raise TiltproofError("unknown_method", f"'{name}' is not a method: it has no {' or '.join(missing)}.")
    return method
