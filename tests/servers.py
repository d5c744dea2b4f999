"""Real servers on loopback, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import psutil

from tiltproof.checks.challenge import Challenge, Move

KEY = "a-key-for-the-tests-only"
EDGES = ("left", "top", "right", "left", "bottom", "top", "bottom", "right")
KNOWN = Challenge(
    moves=[Move(edge=edge, at_s=0.8 + 1.5 * n) for n, edge in enumerate(EDGES)], duration_s=16.8
)
# A camera's file must be filmed before the browser starts, and so before any challenge is drawn.
WITH_KNOWN_CHALLENGE = f"""
from tiltproof.checks.challenge import Challenge
from tiltproof.cli import main
Challenge.draw = lambda: Challenge.model_validate_json({KNOWN.model_dump_json()!r})
main()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@dataclass
class Service:
    process: subprocess.Popen
    url: str
    client: httpx.Client
    folder: Path

    @property
    def workers(self):
        return psutil.Process(self.process.pid).children()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def gauge(self, name):
        found = self.client.get("/metrics").text.partition(f"\ntiltproof_{name} ")[2]
        return float(found.split()[0]) if found else 0

    def is_ready(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return self.client.get("/readyz").is_success
        return False

    def verify(self, clip, path="/v1/verify", name=None, **fields):
        return self.client.post(path, files={"file": (name or clip.name, clip.read_bytes())}, data=fields)

    def session(self, **order):
        return self.client.post("/v1/sessions", json=order).raise_for_status().json()

    def read(self, session):
        return self.client.get(f"/v1/sessions/{session['id']}").json()

    def as_holder(self, session, method, path="", content=None):
        headers = {"Authorization": f"Bearer {session['link'].partition('#')[2]}"}
        return self.client.request(method, f"/v1/capture{path}", headers=headers, content=content)


@contextmanager
def serving(*options, key=KEY, known_challenge=False):
    with tempfile.TemporaryDirectory() as name, (Path(name) / "log").open("w") as log:
        folder, port = Path(name), free_port()
        (folder / "tmp").mkdir()
        program = ["-c", WITH_KNOWN_CHALLENGE] if known_challenge else ["-m", "tiltproof"]
        process = subprocess.Popen(
            [sys.executable, *program, "serve", "--port", str(port), *map(str, options)],
            cwd=folder,
            env=os.environ | {"TILTPROOF_API_KEY": key, "TMPDIR": str(folder / "tmp")},
            stdout=log,
            stderr=log,
        )
        url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {key}"} if key else {}
        try:
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
                service = Service(process, url, client, folder)
                wait_until(service.is_ready)
                yield service
        finally:
            process.terminate()
            process.wait(60)


def postgres_programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return found[0] and Path(found[0]).parent


@contextmanager
def postgres():
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [postgres_programs() / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "-U", "tiltproof", "--auth=trust", "--no-sync", "--locale=C", "-E", "UTF8")
        run("pg_ctl", "start", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql://tiltproof@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def federation(folder, *options):
    """Yields a coordinator that writes `pooled.profile`, and a function that starts a site."""
    certificate, private_key, address = (
        folder / "certificate.pem",
        folder / "key.pem",
        f"127.0.0.1:{free_port()}",
    )
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([*request, "-keyout", private_key, "-out", certificate], check=True, capture_output=True)
    started = []

    def start(*arguments, key=KEY, **streams):
        command = [sys.executable, "-m", "tiltproof", *arguments, "--ca", certificate, "--address", address]
        environment = os.environ | {"TILTPROOF_SITE_KEY": key}
        started.append(subprocess.Popen([*map(str, command)], env=environment, text=True, **streams))
        return started[-1]

    try:
        identity = "--certificate", certificate, "--private-key", private_key
        coordinator = start(
            "federate", "-o", folder / "pooled.profile", *identity, *options, stderr=subprocess.PIPE
        )
        assert any(line.startswith("Waiting") for line in coordinator.stderr)
        yield coordinator, partial(start, "join")
    finally:
        for process in started:
            process.kill()
