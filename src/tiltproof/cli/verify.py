"""`tiltproof verify`."""

import gc
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiltproof.cli.options import FramesFps, LimitSettings, Methods, Profiles, Rectified, limits_from
from tiltproof.cli.terminal import EXIT_ERROR, complain, progress_bar, tell
from tiltproof.cli.verdict_table import Unreadable, print_verdicts
from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof import Result

# The first that applies to any input.
EXIT_STATUSES = {"error": EXIT_ERROR, "attack": 1, "retry": 3, "unverified": 4, "genuine": 0}
MANY_PHOTOS = 10


def verify(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Videos, photos, or folders to search.")
    ],
    profiles: Profiles = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one result a line, in input order.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an HTML page for each capture.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many captures to judge at once.")] = 1,
    frames_fps: FramesFps = None,
    rectified: Rectified = False,
    methods: Methods = None,
    limits: LimitSettings = None,
) -> None:
    """Judge captures. Exit status: 0 genuine, 1 attack, 2 error, 3 retry, 4 unverified."""
    # Imports leave no garbage, and searching them for it, again at exit, is a quarter of a cold start.
    gc.disable()
    from tiltproof import Input
    from tiltproof.engine.inputs import expanded, in_parallel
    from tiltproof.portable import PortableVerifier

    verifier = PortableVerifier.of(profiles or [], methods or [], limits_from(limits)).opened()
    gc.freeze()
    gc.enable()
    if report:
        from tiltproof.report.capture import write_report

        report.mkdir(parents=True, exist_ok=True)

    unreported: list[Input] = []

    def judge(given: Input) -> "Result | Unreadable":
        try:
            examination = verifier.examine(given)
        except TiltproofError as error:
            return Unreadable(str(given.source), error)
        if report:
            try:
                write_report(examination, report)
            except OSError as error:
                complain(f"The report on {given.source!s} cannot be written: {error.strerror}.")
                unreported.append(given)
        return examination.result

    captures = expanded(inputs, frames_fps, rectified)
    outcomes = []
    with progress_bar("Verifying") as advance:
        for outcome in in_parallel(judge, captures, jobs):
            outcomes.append(outcome)
            advance(len(outcomes), len(captures))
            if as_json:
                print(json.dumps(outcome.model_dump()), flush=True)
    if not as_json:
        print_verdicts(outcomes, with_profile=len(verifier.profiles) > 1)
    if sum(map(_is_photo, outcomes)) >= MANY_PHOTOS:
        tell("If these pictures are the frames of one clip, give their folder with --frames FPS.")
    if report:
        tell(f"Reports are in {report}")
    verdicts = {outcome.verdict for outcome in outcomes} | {"error" for _ in unreported}
    raise typer.Exit(next(status for verdict, status in EXIT_STATUSES.items() if verdict in verdicts))


def _is_photo(outcome: "Result | Unreadable") -> bool:
    return not isinstance(outcome, Unreadable) and any(r.code == "only_a_photo" for r in outcome.reasons)
