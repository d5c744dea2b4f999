"""`tiltproof batch`."""

from pathlib import Path
from typing import Annotated

import typer

from tiltproof.cli.options import LimitSettings, Methods, Profiles, Rectified, Timeout, limits_from
from tiltproof.cli.terminal import printable, progress_bar, stdout


def batch(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A folder, a manifest, or s3://BUCKET/PREFIX.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="Parquet, unless it ends in .jsonl.")
    ],
    profiles: Profiles = None,
    address: Annotated[
        str | None, typer.Option(metavar="RAY", help="A Ray cluster. Else this machine.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="At most this many workers. Else one a core.")
    ] = None,
    timeout_s: Timeout = 600,
    rectified: Rectified = False,
    methods: Methods = None,
    limits: LimitSettings = None,
) -> None:
    """Verify an archive. A rerun does only what is missing."""
    from tiltproof.batch.run import run_batch
    from tiltproof.portable import PortableVerifier

    portable = PortableVerifier.of(profiles or [], methods or [], limits_from(limits))
    with progress_bar("Verifying") as advance:
        verdicts, judged = run_batch(
            source,
            output,
            portable,
            timeout_s=timeout_s,
            address=address,
            jobs=jobs,
            rectified=rectified,
            on_progress=advance,
        )
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    stdout.print(
        f"Judged {judged} of {verdicts.total()}. {printable(str(output))} has {counts}.", soft_wrap=True
    )
