"""`tiltproof federate` and `tiltproof join`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tiltproof.cli.options import Datasets, FalseRejectRate, FramesFps, ProfileOutput, Rectified
from tiltproof.cli.profiles import save_profile
from tiltproof.cli.terminal import tell
from tiltproof.cli.training_options import Preset
from tiltproof.errors import TiltproofError

MIN_KEY_LENGTH = 16

Address = Annotated[str, typer.Option(metavar="HOST:PORT", help="The coordinator's.")]
Authority = Annotated[
    Path, typer.Option("--ca", metavar="PEM", help="Who signed the coordinator's certificate.")
]


def federate(
    output: ProfileOutput,
    authority: Authority,
    certificate: Annotated[Path, typer.Option(metavar="PEM")],
    private_key: Annotated[Path, typer.Option(metavar="PEM")],
    sites: Annotated[int, typer.Option(min=2, help="How many to wait for.")] = 3,
    address: Address = "127.0.0.1:8470",
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="A detector to train. Else only enrol.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1)] = 20,
    steps: Annotated[int, typer.Option(min=1, help="Of training, at each site in each round.")] = 9,
    seed: Annotated[int, typer.Option(min=0, help="Decides the first weights, and the batches.")] = 0,
    timeout_s: Annotated[
        float, typer.Option("--timeout", min=1, help="Seconds that a site may take over a round.")
    ] = 3600,
    false_reject_rate: FalseRejectRate = 0.02,
    preset: Preset = None,
) -> None:
    """Make one profile with several sites, each of which runs `join`. No picture leaves a site."""
    from tiltproof.engine.calibration import require_rate
    from tiltproof.federated.coordinator import Coordinator
    from tiltproof.federated.messages import Plan

    require_rate(false_reject_rate)
    certificates = authority.read_bytes(), certificate.read_bytes(), private_key.read_bytes()
    plan = Plan(method=method, preset=preset or "cpu", rounds=rounds, steps=steps, seed=seed)
    coordinator = Coordinator(plan, sites, _site_key(), tell)
    save_profile(output, lambda _: coordinator.run(address, certificates, timeout_s, false_reject_rate))


def join(
    datasets: Datasets,
    authority: Authority,
    address: Address = "127.0.0.1:8470",
    frames_fps: FramesFps = None,
    rectified: Rectified = False,
) -> None:
    """Take part in a `federate` run with this site's labelled captures."""
    from tiltproof.datasets.layouts import read_dataset
    from tiltproof.federated import site

    entries = [read_dataset(path, frames_fps=frames_fps, rectified=rectified) for path in datasets]
    site.join(entries, address, authority.read_bytes(), _site_key(), tell)


def _site_key() -> str:
    key = os.environ.get("TILTPROOF_SITE_KEY", "").strip()
    if len(key) < MIN_KEY_LENGTH:
        raise TiltproofError(
            "usage",
            f"Set TILTPROOF_SITE_KEY to one secret of {MIN_KEY_LENGTH} or more characters at every site.",
        )
    return key
