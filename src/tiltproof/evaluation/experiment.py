"""Runs the folds. Whatever is finished is on disk, so that a second start does only the rest."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tiltproof.checks.method import Finding, Method, scores_of
from tiltproof.datasets.manifest import Entry
from tiltproof.digests import digest
from tiltproof.engine.calibration import at_percentile
from tiltproof.engine.fitting import Fit, fit_methods
from tiltproof.engine.inputs import in_parallel
from tiltproof.engine.observation import Observation
from tiltproof.engine.panel import BUILT_IN, Panel, findings_of
from tiltproof.engine.profile import LeftOut
from tiltproof.engine.training import Syllabus
from tiltproof.errors import TiltproofError
from tiltproof.evaluation.cache import entry_digest
from tiltproof.evaluation.folds import Fold
from tiltproof.evaluation.observer import Observer
from tiltproof.evaluation.outcomes import NOT_ENROLLED, Cost, Outcome, Run, Trial
from tiltproof.files import replacing

OUTCOMES = TypeAdapter(dict[str, Outcome])


@dataclass(frozen=True)
class Experiment:
    runs: Sequence[Run]
    members: Mapping[str, Sequence[Method]]  # the methods that each run's `method` stands for
    observer: Observer
    settings: str  # a digest of all else that decides an outcome
    folder: Path
    jobs: int
    on_step: Callable[[int], None]  # given the number of clips just done
    held_out: Mapping[str, Collection[str]]  # by fold, the holders to calibrate trained methods on, if stated
    refusals: list[str] = field(default_factory=list)  # why enrolments failed
    _observed: dict[Path, Observation | LeftOut] = field(default_factory=dict)

    def trials(self, folds: Sequence[Fold]) -> Iterator[Trial]:
        for _, of_one_type in groupby(folds, key=lambda fold: fold.document_type):
            self._observed.clear()
            for fold in of_one_type:
                yield from self._fold(fold)

    def enrolled(self, fold: Fold) -> Sequence[Entry]:
        sizes = [run.enrol_clips or len(fold.enrol) for run in self.runs]
        needs_attacks = any(getattr(method, "learns_from_attacks", False) for method in self.observer.methods)
        return [*fold.enrol[: max(sizes)], *(fold.attacks if needs_attacks else ())]

    def _fold(self, fold: Fold) -> Iterator[Trial]:
        enrolled = self.enrolled(fold)
        name = digest(
            self.settings,
            self.runs,
            sorted(self.held_out.get(fold.name, ())),
            [(entry_digest(entry), entry.holder, entry.input.annotation) for entry in enrolled],
        )
        paths = {entry: self.folder / f"{digest(name, entry_digest(entry))}.json" for entry in fold.test}
        outcomes = {entry: _load(path) for entry, path in paths.items()}
        missing = [entry for entry in fold.test if not outcomes[entry]]
        self.on_step(len(fold.test) - len(missing) + len(enrolled) * (not missing))
        panels = self._panels(enrolled, fold) if missing else []

        def test(entry: Entry) -> dict[str, Outcome]:
            found = self._judged(self._observe(entry), panels)
            with replacing(paths[entry]) as draft:
                draft.write_bytes(OUTCOMES.dump_json(found))
            return found

        for entry, found in zip(missing, in_parallel(test, missing, self.jobs), strict=True):
            outcomes[entry] = found
            self.on_step(1)
        return (Trial(entry, fold.name, outcomes[entry]) for entry in fold.test)

    def _observe(self, entry: Entry) -> Observation | LeftOut:
        return self._observed.get(entry.path) or self.observer.observe(entry)

    def _panels(self, enrolled: Sequence[Entry], fold: Fold) -> list[tuple[Fit, dict[Run, Panel]]]:
        """The runs that enrol as many clips share one fit. A failed enrolment has none."""
        for entry, observed in zip(enrolled, in_parallel(self._observe, enrolled, self.jobs), strict=True):
            self._observed[entry.path] = observed
            self.on_step(1)
        genuine, attacks = (
            [self._observed[e.path] for e in enrolled if e.is_attack == kind] for kind in (False, True)
        )
        syllabus = Syllabus(
            [clip for clip in attacks if isinstance(clip, Observation)], self.held_out.get(fold.name)
        )
        panels = []
        for size in {run.enrol_clips for run in self.runs}:
            try:
                fit = fit_methods(genuine[:size], self.observer.methods, syllabus)
            except TiltproofError as error:
                self.refusals.append(f"Fold {fold.name} could not be enrolled: {error.message}")
                continue
            panels.append((fit, {run: self._panel(fit, run) for run in self.runs if run.enrol_clips == size}))
        return panels

    def _panel(self, fit: Fit, run: Run) -> Panel:
        """Through a profile, as a user's would be."""
        names = {method.name for method in self.members[run.method]}
        scorers = [scorer for scorer in fit.scorers if scorer.name in names]
        fit = fit.of(scorers)
        profile = fit.profile(run.false_reject_rate)
        if run.percentile:
            scores = [one.scores for one in fit.tested]
            profile = replace(profile, calibration=at_percentile(scorers[0], scores, run.percentile))
        return Panel.of(profile, [type(scorer) for scorer in scorers if type(scorer) not in BUILT_IN])

    def _judged(
        self, observed: Observation | LeftOut, panels: Sequence[tuple[Fit, Mapping[Run, Panel]]]
    ) -> dict[str, Outcome]:
        titles = [run.title for run in self.runs]
        if isinstance(observed, LeftOut):
            return dict.fromkeys(
                titles,
                Outcome(verdict="retry", score=None, reasons=[observed.reason.code], raw={}, unreadable=True),
            )
        outcomes = dict.fromkeys(titles, Outcome(verdict="retry", score=None, reasons=[NOT_ENROLLED], raw={}))
        for fit, of_one_fit in panels:
            widest = max(of_one_fit.values(), key=lambda panel: len(panel.scorers))
            findings, scoring_s = _timed_findings(widest, observed)
            scores = {code: raw for code, raw in scores_of(findings).items() if math.isfinite(raw)}
            for run, panel in of_one_fit.items():
                judgement, flaws = panel.judge(observed, findings), panel.flaws(observed)
                outcomes[run.title] = Outcome(
                    verdict=judgement.verdict,
                    score=judgement.score,
                    reasons=[reason.code for reason in judgement.reasons],
                    raw={code: raw for code, raw in scores.items() if code in panel.measures},
                    failed=[name for name, check in judgement.checks.items() if check.status == "fail"],
                    unfiltered_score=panel.unfiltered_score(findings),
                    is_flawed=bool(flaws.blocking or flaws.excusing),
                    evidence=_evidence(findings, run),
                    cost=_cost(panel, fit, observed, scoring_s) if fit.training_s else None,
                )
        return outcomes


def _timed_findings(panel: Panel, observed: Observation) -> tuple[list[Finding], dict[str, float]]:
    findings, seconds = [], {}
    for scorer in panel.scorers:
        started = time.perf_counter()
        findings += findings_of([scorer], observed)
        seconds[scorer.name] = time.perf_counter() - started
    return findings, seconds


def _evidence(findings: Sequence[Finding], run: Run) -> dict[str, float]:
    own = (finding.evidence for finding in findings if finding.check == run.method)
    return {
        name: value
        for evidence in own
        for name, value in evidence.items()
        if isinstance(value, float) and math.isfinite(value)
    }


def _cost(panel: Panel, fit: Fit, observed: Observation, scoring_s: Mapping[str, float]) -> Cost:
    is_dense = any(scorer.is_dense for scorer in panel.scorers)
    return Cost(
        training_s=sum(fit.training_s.get(scorer.name, 0) for scorer in panel.scorers),
        tracking_s=sum(
            ms for stage, ms in observed.timings_ms.items() if is_dense or stage != "track_densely"
        )
        / 1000,
        scoring_s=sum(scoring_s[scorer.name] for scorer in panel.scorers),
    )


def _load(path: Path) -> dict[str, Outcome]:
    try:
        return OUTCOMES.validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return {}
