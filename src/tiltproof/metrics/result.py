"""What a measurement holds. Every figure is a fraction, or None where it has nothing to count."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

Direction: TypeAlias = Literal["attack", "bona-fide"]


def percent(share: float | None, decimals: int = 1) -> str:
    """A figure as a table shows it."""
    return "-" if share is None else f"{100 * share:.{decimals}f}"


class Estimate(BaseModel, frozen=True):
    """A figure and what stands behind it."""

    value: float
    interval: tuple[float, float]  # 95%
    count: int | None = None  # out of `total`, for a figure that is a share
    total: int | None = None
    threshold: float | None = None  # at which it was counted
    basis: Literal["pooled", "worst_species", "one_species"] | None = None  # None if no attack enters it
    species: str | None = None  # the worst


class Figures(BaseModel, frozen=True):
    """Some attacks against all the bona fide samples."""

    auc: float | None = None
    eer: float | None = None
    bpcer10: float | None = None
    bpcer20: float | None = None
    bpcer100: float | None = None
    av_rank: float | None = None
    apcer: float | None = None  # this and the next two need a threshold
    bpcer: float | None = None
    f_score: float | None = None
    apnrr: float | None = None
    bpnrr: float | None = None
    details: dict[str, Estimate] = {}  # by the names above


class Breakdown(Figures, frozen=True):
    """Its own APCER, BPCER10/20/100 and AV-Rank are the worst species'; its other figures are pooled."""

    pooled: Figures
    worst: Figures  # each figure from the species that is worst in it
    species: dict[str, Figures]


class Metrics(Breakdown, frozen=True):
    """Its own figures leave non-responses out."""

    higher_is: Direction
    threshold: float | None
    with_refusals: Breakdown  # each non-response counted as a sample refused at any threshold

    @property
    def looks_reversed(self) -> bool:
        return self.auc is not None and self.auc < 0.5
