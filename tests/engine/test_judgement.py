import pytest

from tiltproof.checks.forensics.composite import BLURRED, EDITED_PORTRAIT, Composite
from tiltproof.checks.hologram.design import Design
from tiltproof.checks.hologram.portrait import DEAD_PORTRAIT, GLIMPSED
from tiltproof.checks.method import Finding
from tiltproof.engine.calibration import calibrate
from tiltproof.engine.flaws import Flaws
from tiltproof.engine.judgement import judge


@pytest.mark.parametrize(("second_doubt", "verdict"), [(BLURRED, "retry"), (None, "attack")])
def test_each_failure_needs_an_excuse_but_not_the_same_one(second_doubt, verdict):
    findings = [
        Finding("portrait", {DEAD_PORTRAIT.code: 1}, doubt=GLIMPSED),
        Finding("composite", {EDITED_PORTRAIT.code: 9}, doubt=second_doubt),
    ]
    measures = {measure.code: measure for measure in (DEAD_PORTRAIT, EDITED_PORTRAIT)}
    calibration = calibrate([Design, Composite], [], 0.02)
    assert judge(findings, measures, calibration, Flaws([], []), None).verdict == verdict
