"""The capture page's texts."""

import json
from importlib.resources import files
from pathlib import Path

from tiltproof.errors import TiltproofError


def read_texts(replacements: Path | None) -> dict[str, str]:
    """The shipped texts, but for those that the file replaces."""
    texts: dict[str, str] = json.loads(files(__package__).joinpath("texts.json").read_bytes())
    if replacements is None:
        return texts
    try:
        given = json.loads(replacements.read_bytes())
    except ValueError as error:
        raise TiltproofError("usage", f"{replacements} is not JSON in UTF-8: {error}.") from error
    if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
        raise TiltproofError("usage", f"{replacements} must be one JSON object whose values are texts.")
    if unknown := [name for name in given if name not in texts]:
        raise TiltproofError(
            "usage", f"{replacements} has the text '{unknown[0]}', which the page does not use."
        )
    return texts | given
