"""Prometheus metrics, and one line of log a request. Both name the route, and never the path."""

import time
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiltproof.service.logs import log
from tiltproof.service.pool import Pool

SECONDS = (0.01, 0.1, 0.5, 1, 2, 4, 8, 16, 32, 64)
METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")
PROBES = ("/healthz", "/readyz", "/metrics")


class Metrics:
    def __init__(self, pool: Pool) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "tiltproof_request_seconds",
            "Requests",
            ["method", "route", "status"],
            registry=registry,
            buckets=SECONDS,
        )
        self.verdicts = Counter("tiltproof_verdicts", "Captures judged", ["verdict"], registry=registry)
        for name, meaning, read in (
            ("workers_ready", "Workers that are running", lambda: pool.ready),
            ("workers_replaced", "Workers that hung or died", lambda: pool.replaced),
            ("captures_admitted", "Captures being judged, or waiting", lambda: pool.admitted),
        ):
            Gauge(f"tiltproof_{name}", meaning, registry=registry).set_function(read)


@dataclass
class Monitored:
    app: ASGIApp
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noting_status)
        finally:
            seconds = time.perf_counter() - started
            method = scope["method"] if scope["method"] in METHODS else "other"
            route = getattr(scope.get("route"), "path", "other")
            self.metrics.requests.labels(method, route, status).observe(seconds)
            if route not in PROBES:
                log.info("%s %s %d %.0f ms", method, route, status, 1000 * seconds)
