"""From findings to checks, and from checks to a verdict. Doubt never yields `genuine`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tiltproof.checks.method import Finding, Measure, scores_of
from tiltproof.engine.calibration import Calibration
from tiltproof.engine.flaws import Flaws
from tiltproof.engine.result import Check, Reason, Verdict

DEFAULT_CHECKS = ("hologram", "design", "portrait", "dynamics", "continuity", "screen", "print", "composite")
# Many genuine designs leave the face uncovered, and a profile of a few clips knows no lettering.
OPTIONAL_CHECKS = ("portrait", "composite")
NEEDS_A_PROFILE = "This check needs a profile that was enrolled from genuine captures."
UNJUDGED = "The capture is too poor to judge."
INCOMPLETE = Reason(code="check_not_run", message="A check could not run. Film the document again.")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    score: float | None
    reasons: list[Reason]
    checks: dict[str, Check]


def judge(
    findings: Sequence[Finding],
    measures: Mapping[str, Measure],
    calibration: Calibration,
    flaws: Flaws,
    unconfirmed: Reason | None,
) -> Judgement:
    """`unconfirmed` says why no design could be confirmed, whatever the findings."""
    names = dict.fromkeys([*DEFAULT_CHECKS, *(measure.check for measure in measures.values())])
    excesses = excesses_of(findings, measures, calibration)
    failed = [measure for measure, excess in excesses.items() if excess > 0]
    raised = [*flaws.doubts, *(finding.doubt for finding in findings if finding.doubt)]
    undoubted = [m for m in failed if not any(doubt.excuses(m) for doubt in raised)]
    certain = [m for m in undoubted if m.is_robust]
    excuses = flaws.blocking + flaws.excusing
    if failed and not undoubted and not flaws.blocking:
        excuses.append(Reason.of(max(raised, key=lambda doubt: sum(map(doubt.excuses, failed)))))
    if flaws.blocking or (failed and excuses):
        # Only what a poor capture cannot have caused still counts.
        excused = {m.check for m in failed} - {m.check for m in certain}
        kept = {m: e for m, e in excesses.items() if m in certain or (e <= 0 and m.check not in excused)}
        kept = {m: e for m, e in kept.items() if m.is_robust or not flaws.blocking}
        unjudged = set(names) if flaws.blocking else excused
        checks = {
            name: _check(name, findings, kept, UNJUDGED if name in unjudged else None, unconfirmed)
            for name in names
        }
        if not certain:
            return Judgement("retry", None, excuses, checks)
        return Judgement("attack", squashed(max(kept.values())), [*map(Reason.of, certain)], checks)

    checks = {name: _check(name, findings, excesses, None, unconfirmed) for name in names}
    score = squashed(max(excesses.values(), default=-calibration.threshold))
    if failed:
        return Judgement("attack", score, [*map(Reason.of, failed)], checks)
    unmeasured = [finding for finding in findings if not all(map(math.isfinite, finding.scores.values()))]
    if unconfirmed and not unmeasured:
        return Judgement("unverified", score, [unconfirmed], checks)
    if unmeasured or any(c.status == "not_run" for name, c in checks.items() if name not in OPTIONAL_CHECKS):
        return Judgement(
            "retry", None, [Reason.of(f.note) for f in unmeasured if f.note] or [INCOMPLETE], checks
        )
    notes = [Reason.of(finding.note) for finding in findings if finding.note and finding.check != "composite"]
    return Judgement("genuine", score, notes, checks)


def excesses_of(
    findings: Sequence[Finding], measures: Mapping[str, Measure], calibration: Calibration
) -> dict[Measure, float]:
    return {
        measures[code]: calibration.excess(measures[code], score)
        for code, score in scores_of(findings).items()
        if code in measures and math.isfinite(score)
    }


def _check(
    name: str,
    findings: Sequence[Finding],
    excesses: Mapping[Measure, float],
    excuse: str | None,
    unconfirmed: Reason | None,
) -> Check:
    measured = {measure: excess for measure, excess in excesses.items() if measure.check == name}
    worst = max(measured, key=measured.__getitem__).code if measured else None
    # Where two findings give evidence of one name, the worse one's stands.
    own = sorted((f for f in findings if f.check == name), key=lambda finding: worst in finding.scores)
    evidence = {key: value for finding in own for key, value in finding.evidence.items()}
    if not measured:
        notes = [excuse] if excuse else [finding.note.message for finding in own if finding.note]
        notes += [NEEDS_A_PROFILE] * (name == "composite")
        return Check(
            status="not_run",
            evidence=evidence,
            note=notes[0] if notes else (unconfirmed or INCOMPLETE).message,
        )
    failures = " ".join(measure.message for measure, excess in measured.items() if excess > 0)
    score = squashed(max(measured.values()))
    return Check(status="fail" if failures else "pass", score=score, evidence=evidence, note=failures or None)


def squashed(excess: float) -> float:
    """0 to 1, a half at the limit. Unlike a logistic, the arctangent never saturates into ties."""
    return 0.5 + math.atan(excess / 2) / math.pi
