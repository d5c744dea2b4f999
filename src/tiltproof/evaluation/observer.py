"""Observes a dataset's clips, and remembers where each card was."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from tiltproof.arrays import Rgb
from tiltproof.checks.method import Method
from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.midv_holo import read_corners
from tiltproof.digests import code_digest, digest
from tiltproof.document.card import Trace, TrackedCard
from tiltproof.document.finder import Detection
from tiltproof.document.framing import Finder
from tiltproof.document.tracking import retrace_card, track_card
from tiltproof.engine.inputs import in_parallel
from tiltproof.engine.observation import Observation, observe
from tiltproof.engine.profile import LeftOut
from tiltproof.errors import TiltproofError
from tiltproof.evaluation.cache import entry_digest
from tiltproof.evaluation.folds import labelled
from tiltproof.evaluation.levelling import Levelled, Levelling
from tiltproof.files import replacing
from tiltproof.media import Capture, Limits
from tiltproof.media.limits import DEFAULT_LIMITS


@dataclass(frozen=True)
class Observer:
    methods: Sequence[Method]
    levelling: Levelling
    limits: Limits
    traces: Path | None  # a folder

    def observe(self, entry: Entry) -> Observation | LeftOut:
        try:
            return self.look(entry)[0]
        except TiltproofError as error:
            return LeftOut.unreadable(str(entry.path), error)

    def look(self, entry: Entry) -> tuple[Observation, TrackedCard | None]:
        return observe(entry.input, self.methods, self.limits, partial(self._track, entry))

    def _track(self, entry: Entry, capture: Capture, dense: bool) -> TrackedCard | None:
        name = digest(entry_digest(entry), self.levelling, dense, code_digest("media", "document"))
        path = self.traces and self.traces / f"{name}.npz"
        footage = Levelled(capture, self.levelling)
        if trace := path and _load(path):
            card: TrackedCard | None = retrace_card(footage, trace, dense=dense)
        else:
            card = track_card(
                footage, rectified=entry.rectified, find=self._by_markup(capture, entry), dense=dense
            )
            # A thinned trace would lose glimpses.
            if path and card and len(card.frames) == len(card.glimpses):
                with replacing(path) as draft:
                    np.savez(draft, **asdict(card.trace))
        return card and replace(card, is_region=entry.region_only)

    def _by_markup(self, capture: Capture, entry: Entry) -> Finder | None:
        if not (entry.markup and entry.frames_fps):
            return None
        quads, fps = read_corners(entry), entry.frames_fps
        scale = self.levelling.scale(next(capture.frames()).rgb().shape)

        def find(rgb: Rgb, time_s: float) -> list[Detection]:
            quad = quads[round(time_s * fps)]
            return [] if quad is None else [Detection((quad + 0.5) * scale - 0.5, 1.0, None)]

        return find


def observed(
    datasets: Sequence[Sequence[Entry]],
    methods: Sequence[Method],
    limits: Limits = DEFAULT_LIMITS,
    on_note: Callable[[str], None] = lambda note: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[list[Observation | LeftOut], list[Observation]]:
    """The genuine captures, and the attacks that could be read."""
    entries = labelled(entry for listed in datasets for entry in listed)
    levelling = Levelling.of(datasets, limits)
    for note in levelling.notes():
        on_note(note)
    genuine, attacks = [], []
    outcomes = in_parallel(Observer(methods, levelling, limits, None).observe, entries)
    for done, (entry, outcome) in enumerate(zip(entries, outcomes, strict=True), 1):
        if not entry.is_attack:
            genuine.append(outcome)
        elif isinstance(outcome, Observation):
            attacks.append(outcome)
        else:
            on_note(str(outcome))
        on_progress(done, len(entries))
    return genuine, attacks


def _load(path: Path) -> Trace | None:
    try:
        with np.load(path) as stored:
            return Trace(**{name: value if value.ndim else value.item() for name, value in stored.items()})
    except (OSError, EOFError, ValueError, zipfile.BadZipFile):
        return None
