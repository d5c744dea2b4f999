"""From findings to checks, and from checks to a verdict. Doubt never yields `genuine`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tiltproof.checks.method import Doubt, Finding, Measure, Remark
from tiltproof.engine.calibration import Calibration
from tiltproof.engine.flaws import Flaws
from tiltproof.engine.result import Check, Reason, Verdict

DEFAULT_CHECKS = ("hologram", "design", "portrait", "dynamics", "continuity")
OPTIONAL_CHECKS = ("portrait",)  # many genuine designs leave the face uncovered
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
    if flaws.blocking:
        checks = dict.fromkeys(names, Check(status="not_run", note=UNJUDGED))
        return Judgement("retry", None, flaws.blocking + flaws.excusing, checks)

    raw = {measures[code]: score for finding in findings for code, score in finding.scores.items()}
    excesses = {
        measure: calibration.excess(measure, score) for measure, score in raw.items() if math.isfinite(score)
    }
    failed = [measure for measure, excess in excesses.items() if excess > 0]
    raised = [*flaws.doubts, *(finding.doubt for finding in findings if finding.doubt)]
    doubts = [doubt for doubt in raised if all(map(doubt.excuses, failed))]
    excuses = flaws.excusing + [_reason(doubt) for doubt in doubts[:1]]
    checks = {name: _check(name, findings, excesses, unconfirmed) for name in names}
    # Nothing measured, as for a photo, is no sign of an attack.
    score = _squashed(max(excesses.values(), default=-calibration.threshold))

    if failed and excuses:
        unjudged = {"status": "not_run", "score": None, "note": UNJUDGED}
        checks = {
            name: c.model_copy(update=unjudged) if c.status == "fail" else c for name, c in checks.items()
        }
        return Judgement("retry", None, excuses, checks)
    if failed:
        return Judgement("attack", score, [Reason(code=m.code, message=m.message) for m in failed], checks)
    if unconfirmed:
        return Judgement("unverified", score, [unconfirmed], checks)
    if len(excesses) < len(raw) or any(
        c.status == "not_run" for name, c in checks.items() if name not in OPTIONAL_CHECKS
    ):
        causes = [_reason(f.note) for f in findings if f.note and any(map(math.isnan, f.scores.values()))]
        return Judgement("retry", None, causes or [INCOMPLETE], checks)
    return Judgement(
        "genuine", score, [_reason(finding.note) for finding in findings if finding.note], checks
    )


def _check(
    name: str, findings: Sequence[Finding], excesses: Mapping[Measure, float], unconfirmed: Reason | None
) -> Check:
    own = [finding for finding in findings if finding.check == name]
    evidence = {key: value for finding in own for key, value in finding.evidence.items()}
    measured = {measure: excess for measure, excess in excesses.items() if measure.check == name}
    if not measured:
        notes = [finding.note.message for finding in own if finding.note]
        return Check(
            status="not_run",
            evidence=evidence,
            note=notes[0] if notes else (unconfirmed or INCOMPLETE).message,
        )
    failures = " ".join(measure.message for measure, excess in measured.items() if excess > 0)
    score = _squashed(max(measured.values()))
    return Check(status="fail" if failures else "pass", score=score, evidence=evidence, note=failures or None)


def _squashed(excess: float) -> float:
    """0 to 1, a half at the limit. Unlike a logistic, the arctangent never saturates into ties."""
    return 0.5 + math.atan(excess / 2) / math.pi


def _reason(remark: Remark | Doubt) -> Reason:
    return Reason(code=remark.code, message=remark.message)
