"""Did the card move as the capture page asked, and when?

The tilts are read from the clip before they are compared with what was asked. So any recording, however it
wobbles, gives one reading, and passes only the few challenges that lie next to it.
"""

import itertools
import secrets
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, computed_field

from tiltproof.arrays import Array
from tiltproof.checks.hologram.flashes import flashes_of
from tiltproof.document.canvas import HEIGHT, WIDTH, project
from tiltproof.document.card import TrackedCard

Edge = Literal["left", "right", "top", "bottom"]

OUTWARDS: dict[Edge, tuple[int, int]] = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}
OPPOSITE: dict[Edge, Edge] = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
MOVES = 8
SLIPS = 1  # moves that may be wrong; a recording then passes at most 15 of the 7,224 challenges
LEAD_S = 0.8
HOLD_S = (1.4, 1.8)
ROCK_S = 4  # of free tilting at the end: held poses light only parts of a hologram
MAX_OVERRUN_S = 2  # a longer clip has room for a second document
LAGS_S = np.arange(0.3, 1.35, 0.1)  # from a prompt to the middle of the movement
TURNING_S = 0.25  # on each side of that middle
MIN_SWING_DEG = 3
MIN_REACH = 0.25  # of the holder's own swing
REREADINGS = 3
MIN_LIT_TURNS = 3  # footage that is spliced in where a slip is allowed can touch two
LIT_AREA, LIT_SHARE = 0.0005, 0.05  # of the card, and of the clip's largest flash


class Move(BaseModel):
    model_config = ConfigDict(frozen=True)

    edge: Edge  # of the document as it lies in the picture; the holder tips it away from the camera
    at_s: float


class Challenge(BaseModel):
    model_config = ConfigDict(frozen=True)

    moves: list[Move]
    duration_s: float = Field(description="When to stop recording. All times are seconds from its start.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rock_at_s(self) -> float:
        """From then on the holder rocks the document in a circle."""
        return round(self.duration_s - ROCK_S, 2)

    @classmethod
    def draw(cls) -> Self:
        random = secrets.SystemRandom()
        edges: list[Edge] = []
        while not is_askable(edges):
            edges = random.choices(list(OUTWARDS), k=MOVES)
        *starts_s, end_s = itertools.accumulate((random.uniform(*HOLD_S) for _ in edges), initial=LEAD_S)
        moves = [Move(edge=edge, at_s=round(at_s, 2)) for edge, at_s in zip(edges, starts_s, strict=True)]
        return cls(moves=moves, duration_s=round(end_s + ROCK_S, 2))


@dataclass(frozen=True)
class Response:
    asked: list[Edge]
    seen: list[Edge | None]
    overran: bool = False

    @property
    def slips(self) -> int:
        return sum(asked != seen for asked, seen in zip(self.asked, self.seen, strict=True))

    @property
    def is_followed(self) -> bool:
        return self.slips <= SLIPS and not self.overran

    @property
    def is_reversed(self) -> bool:
        """Whether the holder seems to have misunderstood which way to tilt."""
        pairs = zip(self.asked, self.seen, strict=True)
        opposed = sum(OPPOSITE[asked] == seen for asked, seen in pairs)
        return opposed > SLIPS and self.slips - opposed <= SLIPS


def is_askable(edges: list[Edge]) -> bool:
    """Every edge in turn, which also shows the hologram from all sides."""
    return set(edges) == set(OUTWARDS) and all(a != b for a, b in itertools.pairwise(edges))


def response_of(card: TrackedCard | None, challenge: Challenge) -> Response:
    asked = [move.edge for move in challenge.moves]
    if card is None or card.scene is None:
        return Response(asked, [None] * len(asked))
    # The card's own axes, as they lie in the picture: the holder may hold it sideways or upside down.
    axes_xy = np.array([[0, HEIGHT / 2], [WIDTH, HEIGHT / 2], [WIDTH / 2, 0], [WIDTH / 2, HEIGHT]])
    ends = np.array([project(homography, axes_xy) for homography in card.trace.homographies])
    axes = ends[:, 1::2] - ends[:, ::2]
    axes /= np.linalg.norm(axes, axis=2, keepdims=True)
    away_deg = -np.einsum("fa,fax->fx", card.scene.tilt_deg, axes)
    overran = card.timeline.times_s[-1] > challenge.duration_s + MAX_OVERRUN_S
    return Response(asked, read_edges(card.times_s, away_deg, schedule_of(challenge)), bool(overran))


def flashed_when_asked(card: TrackedCard, challenge: Challenge) -> bool:
    """Otherwise a copy could follow the prompts, and an old recording supply the hologram afterwards."""
    areas = card.view(flashes_of).area_by_frame
    lit_s = card.times_s[areas > max(LIT_AREA, LIT_SHARE * areas.max())]
    return bool(np.count_nonzero(np.histogram(lit_s, schedule_of(challenge))[0]) >= MIN_LIT_TURNS)


def schedule_of(challenge: Challenge) -> Array:
    """When each move is asked for, and when the last one ends."""
    return np.array([*(move.at_s for move in challenge.moves), challenge.rock_at_s])


def read_edges(times_s: Array, away_deg: Array, schedule_s: Array) -> list[Edge | None]:
    """Which edge was held away in each turn. `away_deg` points, in the picture, towards the further edge."""
    held_deg = max((_held(times_s, away_deg, schedule_s + lag_s) for lag_s in LAGS_S), key=_travel)
    shown = ~np.isnan(held_deg[:, 0])
    if not shown.any():
        return [None] * len(held_deg)
    by_edge = np.zeros((len(held_deg), len(OUTWARDS)))
    by_edge[shown] = _reach(held_deg[shown])
    return [list(OUTWARDS)[row.argmax()] if row.max() > MIN_REACH else None for row in by_edge]


def _reach(held_deg: Array) -> Array:
    """How far each pose goes towards each edge, as a share of the holder's own swing."""
    outwards = np.array(list(OUTWARDS.values()))
    # Nobody holds a card square to the camera, or tilts it as far one way as the other.
    swing_deg = np.ptp(held_deg, axis=0) / 2
    per_deg = (swing_deg > MIN_SWING_DEG) / np.sqrt(swing_deg * swing_deg.mean() + 1e-6)
    from_rest_deg = held_deg - held_deg.min(axis=0) - swing_deg
    # The extremes give only a first guess at the resting pose. Once read, every pose tells of it.
    for _ in range(REREADINGS):
        read = outwards[(from_rest_deg * per_deg @ outwards.T).argmax(axis=1)]
        usual_deg = (from_rest_deg * read).sum(axis=1).mean()
        from_rest_deg -= (from_rest_deg - usual_deg * read).mean(axis=0)
    reach: Array = from_rest_deg * per_deg @ outwards.T
    return reach


def _held(times_s: Array, away_deg: Array, turns_s: Array) -> Array:
    """The mean tilt between each two turns; NaN where the card was not seen."""
    inside = (times_s > turns_s[:-1, None] + TURNING_S) & (times_s < turns_s[1:, None] - TURNING_S)
    counts = inside.sum(axis=1, keepdims=True)
    return np.where(counts > 0, inside @ away_deg / np.maximum(counts, 1), np.nan)


def _travel(held_deg: Array) -> float:
    return float(np.nansum(np.linalg.norm(np.diff(held_deg, axis=0), axis=1)))
