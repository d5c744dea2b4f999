"""Runs the service until it is told to stop."""

import signal
import socket

import uvicorn

from tiltproof.errors import TiltproofError
from tiltproof.service.app import create_app
from tiltproof.service.logs import log, log_to_stderr
from tiltproof.service.settings import Settings
from tiltproof.service.state import State


def run(settings: Settings) -> None:
    service = State(settings)
    is_ipv6 = ":" in settings.host
    try:
        listener = socket.create_server(
            (settings.host, settings.port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET
        )
    except OSError as error:
        raise TiltproofError("usage", f"Port {settings.port} cannot be used: {error.strerror}.") from error
    log_to_stderr()
    host = f"[{settings.host}]" if is_ipv6 else settings.host
    log.info("Serving at http://%s:%d. Profiles: %d.", host, settings.port, len(service.profiles))
    config = uvicorn.Config(
        create_app(service),
        loop="asyncio",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=round(service.pool.longest_s),
    )
    # Once it has drained, uvicorn raises the signal again.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: None)
    server = uvicorn.Server(config)
    server.run([listener])
    if not server.started:
        raise TiltproofError("unavailable", "The workers could not start.")
