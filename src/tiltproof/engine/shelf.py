"""Several document types, and which of them a card is."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from tiltproof.checks.forensics.reprint import Reprint
from tiltproof.checks.forensics.screen import Screen
from tiltproof.checks.hologram.design import WRONG_DESIGN, Design
from tiltproof.checks.look import Look
from tiltproof.checks.method import Scorer
from tiltproof.document.card import TrackedCard
from tiltproof.engine.panel import Panel
from tiltproof.engine.profile import Profile
from tiltproof.errors import TiltproofError

SAME_LOOK = 0.5  # on real frames, under 1% of other types reach this


class Match(NamedTuple):
    panel: Panel
    profile: str | None  # None if the card is of no enrolled type


@dataclass(frozen=True, eq=False)
class Shelf:
    panels: dict[str | None, Panel]  # by profile name

    @classmethod
    def of(cls, profiles: Sequence[Profile], own_scorers: Sequence[type[Scorer]]) -> "Shelf":
        enrolled = {name for profile in profiles for name in profile.states}
        if unused := [own.name for own in own_scorers if own.name not in enrolled]:
            raise TiltproofError(
                "usage", f"'{unused[0]}' can run only with a profile that was enrolled with it."
            )
        names = [profile.name for profile in profiles]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise TiltproofError("usage", f"Two profiles have the name '{repeated[0]}'. Rename one.")
        return cls(
            {p.name: Panel.of(_with_forensics(p), own_scorers) for p in profiles}
            or {None: Panel.without_profile()}
        )

    def only(self, names: Iterable[str]) -> "Shelf":
        return Shelf({name: self.panels[name] for name in names})

    def match(self, card: TrackedCard | None) -> Match:
        """By its hologram, or else by its print. A stranger is judged as the nearest type with a hologram."""
        if len(self.panels) == 1:
            ((name, panel),) = self.panels.items()
            return Match(panel, name)
        looks, designs = (
            {name: likeness(panel, card) if card else 0 for name, panel in self.panels.items()}
            for likeness in (_look_likeness, _design_likeness)
        )
        if shown := [name for name, likeness in designs.items() if 1 - likeness < WRONG_DESIGN.ceiling]:
            name = max(shown, key=lambda name: designs[name] + looks[name])
            return Match(self.panels[name], name)
        # Among look-alikes the strictest wins, or a copy could pass for a type that has no hologram.
        alike = [name for name, likeness in looks.items() if likeness >= SAME_LOOK]
        name = max(alike or looks, key=lambda name: (self.panels[name].expects_hologram, looks[name]))
        return Match(self.panels[name], name if alike else None)


def load_profiles(*paths: str | os.PathLike[str]) -> list[Profile]:
    """Profile files, and every `*.profile` in each folder."""
    return [Profile.load(file) for file in profile_files(*paths)]


def profile_files(*paths: str | os.PathLike[str]) -> list[Path]:
    files = []
    for path in map(Path, paths):
        found = sorted(path.glob("[!.]*.profile")) if path.is_dir() else [path]
        if not found:
            raise TiltproofError("not_found", f"{path} holds no file whose name ends in .profile.")
        files += found
    return list(dict.fromkeys(files))


def resembles(panel: Panel, card: TrackedCard) -> bool:
    return _look_likeness(panel, card) >= SAME_LOOK


def _with_forensics(profile: Profile) -> Profile:
    """These two need no enrolment, so no profile goes without them."""
    lacking = {s.name: s.state() for s in (Screen(), Reprint()) if s.name not in profile.states}
    return replace(profile, states={**profile.states, **lacking})


def _look_likeness(panel: Panel, card: TrackedCard) -> float:
    looks = (scorer for scorer in panel.scorers if isinstance(scorer, Look))
    return max((look.likeness(card.view(Look.view)) for look in looks), default=0)


def _design_likeness(panel: Panel, card: TrackedCard) -> float:
    designs = (scorer for scorer in panel.scorers if isinstance(scorer, Design) and not card.is_photo)
    return max((design.laid_over(Design.view(card).flashes).likeness for design in designs), default=0)
