"""The error rates of ISO/IEC 30107-3, and their plots."""

from tiltproof.metrics.curve import Curve, curve_of, curves_of
from tiltproof.metrics.measurement import measure
from tiltproof.metrics.result import Breakdown, Estimate, Figures, Metrics
from tiltproof.metrics.score_files import Scores, read_scores

__all__ = [
    "Breakdown",
    "Curve",
    "Estimate",
    "Figures",
    "Metrics",
    "Scores",
    "curve_of",
    "curves_of",
    "measure",
    "read_scores",
]
