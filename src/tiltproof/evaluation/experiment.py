"""Runs the folds. Whatever is finished is on disk, so that a second start does only the rest."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tiltproof.checks.method import Method, Scorer
from tiltproof.datasets.manifest import Entry
from tiltproof.engine.fitting import EnrolmentError, Fit, fit_methods
from tiltproof.engine.inputs import in_parallel
from tiltproof.engine.observation import Observation
from tiltproof.engine.panel import BUILT_IN, Panel
from tiltproof.engine.profile import LeftOut
from tiltproof.evaluation.cache import digest, entry_digest
from tiltproof.evaluation.folds import Fold
from tiltproof.evaluation.observer import Observer
from tiltproof.evaluation.outcomes import Outcome, Run, Trial
from tiltproof.files import replacing

OUTCOMES = TypeAdapter(dict[str, Outcome])
NOT_ENROLLED = "not_enrolled"


@dataclass(frozen=True)
class Experiment:
    runs: Sequence[Run]
    members: Mapping[str, Sequence[Method]]  # the methods that each run's `method` stands for
    observer: Observer
    settings: str  # a digest of all else that decides an outcome
    folder: Path
    jobs: int
    on_step: Callable[[int], None]  # given the number of clips just done
    _observed: dict[Path, Observation | LeftOut] = field(default_factory=dict)

    def trials(self, folds: Sequence[Fold]) -> Iterator[Trial]:
        for _, of_one_type in groupby(folds, key=lambda fold: fold.document_type):
            self._observed.clear()
            for fold in of_one_type:
                yield from self._fold(fold)

    def enrolled(self, fold: Fold) -> Sequence[Entry]:
        sizes = [run.enrol_clips or len(fold.enrol) for run in self.runs]
        return fold.enrol[: max(sizes)]

    def _fold(self, fold: Fold) -> Iterator[Trial]:
        enrolled = self.enrolled(fold)
        name = digest(self.settings, self.runs, [(entry_digest(entry), entry.holder) for entry in enrolled])
        paths = {entry: self.folder / f"{digest(name, entry_digest(entry))}.json" for entry in fold.test}
        outcomes = {entry: _load(path) for entry, path in paths.items()}
        missing = [entry for entry in fold.test if not outcomes[entry]]
        self.on_step(len(fold.test) - len(missing) + len(enrolled) * (not missing))
        panels = self._panels(enrolled) if missing else {}

        def test(entry: Entry) -> dict[str, Outcome]:
            found = self._judged(self._observed.get(entry.path) or self.observer.observe(entry), panels)
            with replacing(paths[entry]) as draft:
                draft.write_bytes(OUTCOMES.dump_json(found))
            return found

        for entry, found in zip(missing, in_parallel(test, missing, self.jobs), strict=True):
            outcomes[entry] = found
            self.on_step(1)
        return (Trial(entry, fold.name, outcomes[entry]) for entry in fold.test)

    def _panels(self, enrolled: Sequence[Entry]) -> dict[int | None, dict[Run, Panel]]:
        """By the number of clips enrolled, whose runs share one fit. A failed enrolment has none."""

        def observe(entry: Entry) -> Observation | LeftOut:
            return self._observed.get(entry.path) or self.observer.observe(entry)

        for entry, observed in zip(enrolled, in_parallel(observe, enrolled, self.jobs), strict=True):
            self._observed[entry.path] = observed
            self.on_step(1)
        panels = {}
        for size in {run.enrol_clips for run in self.runs}:
            try:
                fit = fit_methods(
                    [self._observed[entry.path] for entry in enrolled[:size]], self.observer.methods
                )
            except EnrolmentError:
                continue
            panels[size] = {run: self._panel(fit, run) for run in self.runs if run.enrol_clips == size}
        return panels

    def _panel(self, fit: Fit, run: Run) -> Panel:
        """Through a profile, as a user's would be."""
        names = {method.name for method in self.members[run.method]}
        scorers: list[Scorer] = [scorer for scorer in fit.scorers if scorer.name in names]
        profile = replace(fit, scorers=scorers).profile(run.false_reject_rate)
        return Panel.of(profile, [type(scorer) for scorer in scorers if type(scorer) not in BUILT_IN])

    def _judged(
        self, observed: Observation | LeftOut, panels: Mapping[int | None, Mapping[Run, Panel]]
    ) -> dict[str, Outcome]:
        titles = [run.title for run in self.runs]
        if isinstance(observed, LeftOut):
            return dict.fromkeys(
                titles,
                Outcome(verdict="retry", score=None, reasons=[observed.reason.code], raw={}, unreadable=True),
            )
        outcomes = dict.fromkeys(titles, Outcome(verdict="retry", score=None, reasons=[NOT_ENROLLED], raw={}))
        for of_one_fit in panels.values():
            widest = max(of_one_fit.values(), key=lambda panel: len(panel.scorers))
            findings = widest.findings(observed)
            scores = {code: raw for f in findings for code, raw in f.scores.items() if math.isfinite(raw)}
            for run, panel in of_one_fit.items():
                judgement = panel.judge(observed, findings)
                outcomes[run.title] = Outcome(
                    verdict=judgement.verdict,
                    score=judgement.score,
                    reasons=[reason.code for reason in judgement.reasons],
                    raw={code: raw for code, raw in scores.items() if code in panel.measures},
                )
        return outcomes


def _load(path: Path) -> dict[str, Outcome]:
    try:
        return OUTCOMES.validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return {}
