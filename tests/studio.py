"""Simulated clips for the tests, each filmed once."""

import hashlib
import importlib.util
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from tiltproof.simulate.clips import Shot
from tiltproof.simulate.conditions import Conditions
from tiltproof.simulate.follower import Follower
from tiltproof.simulate.presentations import DocumentType

CARD = DocumentType(3, width_px=640)
SHARP_CARD = DocumentType(3, width_px=800)
OTHER = DocumentType(4, width_px=640)
BACK = DocumentType(3, back=True, width_px=640)
PLAIN = {"duration_s": 5, "light": "torch", "upright_phone": True, "card_share": 0.85, "hologram_gain": 1.2}


def shot(species="genuine", holder=1, card=CARD, short_side_px=540, fps=6, follows=None, **conditions):
    script = follows and Follower(follows)
    length = {"duration_s": follows.duration_s} if follows else {}
    filming = replace(Conditions.draw(holder), **PLAIN | length | conditions)
    return Shot(card, holder, species, filming, short_side_px, fps, script=script)


@dataclass
class Studio:
    folder: Path

    def scene(self, species="genuine", suffix=".mp4", **settings):
        planned = shot(species, **settings)
        path = self.folder / f"{species}-{hashlib.sha256(repr(planned).encode()).hexdigest()[:8]}{suffix}"
        return path if path.exists() else planned.save(path)

    def photo(self, species="genuine", **settings):
        return self.scene(species, **{"short_side_px": 900, "card": SHARP_CARD, "suffix": ".jpg"} | settings)

    def rectified(self, species="genuine", **settings):
        return self.scene(species, short_side_px=None, **settings)


def run(*arguments, cwd=None):
    """The command line, as a user runs it."""
    command = [sys.executable, "-m", "tiltproof", *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    assert "Traceback" not in finished.stderr, finished.stderr
    return finished


def lacking(what):
    """Skips the test, except in CI."""
    (pytest.fail if os.environ.get("TILTPROOF_SKIP_NOTHING") else pytest.skip)(f"{what} is not installed")


def codes(result):
    return [reason.code for reason in result.reasons]


def lacking_module(name):
    if importlib.util.find_spec(name) is None and os.environ.get("TILTPROOF_SKIP_NOTHING"):
        lacking(name)
    return pytest.importorskip(name, reason=f"{name} is not installed")
