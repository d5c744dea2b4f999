"""A site: it reads its own captures, and sends only weights, a profile and scores."""

import zlib
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import grpc
from flwr.client import NumPyClient, start_client

from tiltproof.arrays import Array
from tiltproof.datasets.manifest import Entry
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE
from tiltproof.engine.enrolment import default_methods
from tiltproof.engine.fitting import EnrolmentError, fit_methods, with_scores
from tiltproof.engine.observation import Observation
from tiltproof.engine.profile import LeftOut
from tiltproof.engine.training import MIN_HELD_OUT, Syllabus, split
from tiltproof.errors import TiltproofError
from tiltproof.evaluation.observer import observed
from tiltproof.federated.messages import Contribution, Plan


class Site(NumPyClient):
    def __init__(self, datasets: Sequence[Sequence[Entry]], key: str, on_note: Callable[[str], None]) -> None:
        self._datasets, self._key, self._on_note = datasets, key, on_note
        self.has_contributed = False

    def get_properties(self, config: dict[str, Any]) -> dict[str, Any]:
        return {"key": self._key}

    def fit(self, parameters: list[Array], config: dict[str, Any]) -> tuple[list[Array], int, dict[str, Any]]:
        """Round 0 reads the captures, and each later one trains."""
        plan = Plan.model_validate_json(config["plan"])
        if not config["round"]:
            try:
                self._read(plan)
            except EnrolmentError as error:
                self._name(error.left_out)
                raise
            self._name(self._fit.left_out)
            return [], 1, {}
        self._network.take(parameters)
        list(islice(self._steps, plan.steps))
        return self._network.weights(), len(self._examples.views), {}

    def evaluate(self, parameters: list[Array], config: dict[str, Any]) -> tuple[float, int, dict[str, Any]]:
        tested = list(self._fit.tested)
        if trainer := self._trainer:
            list(self._steps)  # none is left, but the training's end brings the network back to the CPU
            self._network.take(parameters)
            detector = trainer.exported(self._network)
            held_out = {c.sha256: detector.score(c.views[trainer.name])[0].scores for c in self._held_out}
            tested = with_scores(tested, held_out)
        numbers = {holder: n for n, (holder, *_) in enumerate(tested)}
        contribution = Contribution(
            profile=self._fit.profile(DEFAULT_FALSE_REJECT_RATE).packed(),
            tested=[(numbers[holder], dict(scores)) for holder, scores, _ in tested],
        )
        self.has_contributed = True
        return 0.0, 1, {"contribution": contribution.model_dump_json()}

    def _name(self, left_out: Sequence[LeftOut]) -> None:
        for capture in left_out:
            self._on_note(str(capture))

    def _read(self, plan: Plan) -> None:
        trainer = self._trainer = plan.trainer()
        methods = default_methods()
        genuine, attacks = observed(
            self._datasets, [*methods, trainer] if trainer else methods, on_note=self._on_note
        )
        self._fit = fit_methods(genuine, methods)
        if trainer:
            learned, self._held_out = _divided([*genuine, *attacks], self._fit.left_out, trainer.name)
            self._network = trainer.network()
            self._examples = trainer.examples(self._network, learned)
            # Under one seed, all sites would turn and light their batches alike.
            own_seed = zlib.crc32(self._examples.views.data, plan.seed)
            # One training spans the rounds, so that the optimiser keeps its moments.
            self._steps = trainer.teaching(self._network, self._examples, own_seed)


def _divided(
    outcomes: Sequence[Observation | LeftOut], left_out: Sequence[LeftOut], method: str
) -> tuple[list[Observation], list[Observation]]:
    """The captures to train on, and the genuine ones to calibrate on."""
    refused = {capture.source for capture in left_out}
    usable = [
        c for c in outcomes if isinstance(c, Observation) and method in c.views and c.source not in refused
    ]
    # By content: a manifest's first rows are often of one sitting, which would then be held out whole.
    usable.sort(key=lambda capture: capture.sha256)
    syllabus = Syllabus([capture for capture in usable if capture.annotation.is_attack])
    genuine, attacks, held_out = split([c for c in usable if not c.annotation.is_attack], syllabus)
    if not genuine:
        message = (
            f"'{method}' takes usable genuine captures of more than {MIN_HELD_OUT} holders at each site."
        )
        raise EnrolmentError("too_few_clips", message).leaving_out(left_out)
    return sorted(genuine + attacks, key=lambda capture: capture.sha256), held_out


def join(
    datasets: Sequence[Sequence[Entry]],
    address: str,
    authority: bytes,
    key: str,
    on_note: Callable[[str], None],
) -> None:
    site = Site(datasets, key, on_note)
    try:
        start_client(
            server_address=address, client=site.to_client(), root_certificates=authority, insecure=False
        )
    except grpc.RpcError as error:
        message = f"No coordinator with a certificate from that authority answers at {address}."
        raise TiltproofError("unavailable", message) from error
    if not site.has_contributed:
        raise TiltproofError(
            "refused", "This site took no part: its key is wrong, it came late, or the run failed."
        )
