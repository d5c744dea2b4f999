"""`tiltproof serve`."""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from tiltproof.cli.options import LimitSettings, Methods, Profiles, Timeout, limits_from


def serve(
    profiles: Profiles = None,
    host: Annotated[str, typer.Option(help="Any but loopback needs TILTPROOF_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where holders reach this service, for their links.")
    ] = None,
    database: Annotated[
        str, typer.Option(metavar="URL", envvar="TILTPROOF_DATABASE", help="SQLite or PostgreSQL.")
    ] = "sqlite:///tiltproof.db",
    workers: Annotated[int, typer.Option(min=1, help="How many captures to judge at once.")] = 2,
    queue: Annotated[int, typer.Option(min=0, help="How many more may wait for a worker.")] = 8,
    timeout_s: Timeout = 60,
    max_upload_mb: Annotated[int, typer.Option(min=1, help="Larger uploads are refused.")] = 200,
    texts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON that replaces the capture page's texts.")
    ] = None,
    methods: Methods = None,
    limits: LimitSettings = None,
) -> None:
    """Verify over HTTP, and guide holders through a capture in their browser."""
    from tiltproof.portable import PortableVerifier
    from tiltproof.service.jobs import Setup
    from tiltproof.service.server import run
    from tiltproof.service.settings import Settings

    if hasattr(signal, "SIGPIPE"):  # a client that hangs up must not end the service
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    setup = Setup(
        verifier=PortableVerifier.of(profiles or [], methods or [], limits_from(limits)), timeout_s=timeout_s
    )
    api_key = os.environ.pop("TILTPROOF_API_KEY", "").strip() or None
    run(Settings(setup, host, port, api_key, public_url, database, workers, queue, max_upload_mb, texts))
