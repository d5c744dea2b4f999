import numpy as np
import pytest

from tiltproof import TiltproofError
from tiltproof.checks.method import Measure, Scorer
from tiltproof.engine.calibration import calibrate


class Eight(Scorer):
    name = "eight"
    measures = tuple(Measure("eight", f"measure_{number}", "") for number in range(8))


def clips(rng, count):
    """Skewed as real scores are, and each measure on its own scale."""
    values = rng.gamma(4, size=(count, 8)) * 10.0 ** np.arange(-4, 4)
    return [{measure.code: v for measure, v in zip(Eight.measures, row, strict=True)} for row in values]


@pytest.mark.parametrize("asked", [0.02, 0.1])
def test_the_rate_holds_for_all_checks_together(asked):
    rng, scorers = np.random.default_rng(0), [Eight()]
    calibrations = [calibrate(scorers, clips(rng, 30), asked) for _ in range(40)]
    obtained = np.mean([c.rejects(scorers, clip) for c in calibrations for clip in clips(rng, 200)])
    assert asked / 2.5 < obtained < 1.5 * asked


def test_a_method_with_no_shipped_distribution_needs_clips():
    with pytest.raises(TiltproofError, match="too few clips"):
        calibrate([Eight()], clips(np.random.default_rng(0), 4), 0.02)
