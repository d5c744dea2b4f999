"""Verdicts, for a person."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tiltproof.cli.terminal import printable, stdout
from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof import Result

VERDICT_STYLES = {
    "genuine": "bold green",
    "attack": "bold red",
    "retry": "bold yellow",
    "unverified": "bold",
    "error": "bold magenta",
}


@dataclass(frozen=True)
class Unreadable:
    """Stands in for the result of a capture that could not be read."""

    source: str
    error: TiltproofError
    verdict = "error"

    def model_dump(self) -> dict[str, object]:
        return {"source": self.source, "error": self.error.as_json()}


def print_verdicts(outcomes: "Iterable[Result | Unreadable]", with_profile: bool = False) -> None:
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        Column("Capture", overflow="fold"),
        Column("Verdict", no_wrap=True),
        *["Profile"] * with_profile,
        "Score",
        "Why",
        box=None,
        pad_edge=False,
    )
    for outcome in outcomes:
        if isinstance(outcome, Unreadable):
            profile, score, why = None, None, printable(outcome.error.message)
        else:
            profile, score, why = outcome.profile, outcome.score, _why(outcome)
        verdict = Text(outcome.verdict, VERDICT_STYLES[outcome.verdict])
        matched = [printable(profile or "")] * with_profile
        table.add_row(
            printable(outcome.source), verdict, *matched, "" if score is None else f"{score:.2f}", why
        )
    stdout.print(table)


def _why(result: "Result") -> str:
    """An attack's first reason often explains the rest, so those get only their codes."""
    if result.verdict != "attack":
        return "\n".join(reason.message for reason in result.reasons)
    first, *rest = result.reasons
    return first.message + (f" Also: {', '.join(reason.code for reason in rest)}." if rest else "")
