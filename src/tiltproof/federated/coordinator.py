"""The coordinator: it averages the sites' weights each round, and outlasts a site that drops out."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from flwr.common import (
    EvaluateIns,
    FitIns,
    GetPropertiesIns,
    ReconnectIns,
    ndarrays_to_parameters,
    parameters_to_ndarrays,
)
from flwr.server import History, Server, ServerConfig, SimpleClientManager, start_server
from flwr.server.client_proxy import ClientProxy
from flwr.server.strategy.aggregate import aggregate

from tiltproof.engine.profile import Profile
from tiltproof.errors import TiltproofError
from tiltproof.federated.messages import Contribution, Plan
from tiltproof.federated.pooling import pooled

Answer = TypeVar("Answer")

MIN_SITES = 2
GREETING_S = 10


class Coordinator(Server):
    def __init__(self, plan: Plan, sites: int, key: str, on_note: Callable[[str], None]) -> None:
        super().__init__(client_manager=SimpleClientManager())
        self._plan, self._wanted, self._key, self._on_note = plan, sites, key, on_note
        self._trainer = plan.trainer()
        self._network = self._trainer.network() if self._trainer else None
        self._sites: list[ClientProxy] = []
        self._failure: TiltproofError | None = None

    def run(
        self,
        address: str,
        certificates: tuple[bytes, bytes, bytes],
        timeout_s: float,
        rate: float,
    ) -> Profile:
        config = ServerConfig(self._plan.rounds if self._network else 0, timeout_s)
        start_server(server_address=address, server=self, config=config, certificates=certificates)
        if self._failure:
            raise self._failure
        trained = [self._trainer.exported(self._network)] if self._trainer and self._network else []
        return pooled(self._contributions, trained).profile(rate)

    def fit(self, num_rounds: int, timeout: float | None) -> tuple[History, float]:
        try:
            self._contributions = self._rounds(num_rounds, timeout)
        except TiltproofError as error:  # raised later, since Flower must first release the sites
            self._failure = error
        return History(), 0.0

    def _rounds(self, num_rounds: int, timeout: float | None) -> list[Contribution]:
        self._admit()
        weights = self._network.weights() if self._network else []
        for number in range(num_rounds + 1):
            config: dict[str, Any] = {"round": number, "plan": self._plan.model_dump_json()}
            order = FitIns(ndarrays_to_parameters(weights if number else []), config)
            answers = self._ask(lambda site, order=order: site.fit(order, timeout, 0))  # type: ignore[misc]
            if number:
                weights = aggregate([(parameters_to_ndarrays(a.parameters), a.num_examples) for a in answers])
            self._on_note(f"Round {number} of {num_rounds}: {len(answers)} sites.")
        if self._network:
            self._network.take(weights)
        last = EvaluateIns(ndarrays_to_parameters(weights), {})
        reports = self._ask(lambda site: site.evaluate(last, timeout, 0))
        return [Contribution.model_validate_json(str(report.metrics["contribution"])) for report in reports]

    def _admit(self) -> None:
        """TLS shows the sites who we are, and the key shows us who they are."""
        self._on_note(f"Waiting for {self._wanted} sites.")
        greeted: set[str] = set()
        while len(self._sites) < self._wanted:
            time.sleep(0.1)
            for name, site in list(self.client_manager().all().items()):
                if name not in greeted:
                    greeted.add(name)
                    with suppress(Exception):  # a caller that hangs up is no site
                        given = site.get_properties(GetPropertiesIns({}), GREETING_S, 0).properties.get("key")
                        if secrets.compare_digest(str(given).encode(), self._key.encode()):
                            self._sites.append(site)
                        else:
                            site.reconnect(ReconnectIns(None), GREETING_S, 0)

    def _ask(self, question: Callable[[ClientProxy], Answer]) -> list[Answer]:
        with ThreadPoolExecutor(len(self._sites)) as pool:
            asked = [(site, pool.submit(question, site)) for site in self._sites]
        answered = [(site, answer.result()) for site, answer in asked if not answer.exception()]
        if len(answered) < len(asked):
            self._on_note("A site dropped out.")
        self._sites = [site for site, _ in answered]
        if len(answered) < MIN_SITES:
            raise TiltproofError("unavailable", f"Fewer than {MIN_SITES} sites are left.")
        return [answer for _, answer in answered]
