"""The files of an evaluation: scores, figures and a page."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tiltproof import __version__
from tiltproof.checks.hologram.flashes import flashes_of
from tiltproof.datasets.tables import Cell, write_table
from tiltproof.errors import TiltproofError
from tiltproof.evaluation import tables
from tiltproof.evaluation.figures import figures_of
from tiltproof.evaluation.observer import Observer
from tiltproof.evaluation.outcomes import LIMIT, Evaluation, Outcome, Run, Trial
from tiltproof.evaluation.paper import beside_published
from tiltproof.files import replacing
from tiltproof.report.capture import hologram_picture
from tiltproof.report.pages import embedded, render_page, write_page

COLUMNS = ("path", "label", "species", "holder", "document_type", "fold", "verdict", "score", "reasons")
WORST = 4  # clips of each class


@dataclass(frozen=True)
class Exhibit:
    trial: Trial
    outcome: Outcome
    pictures: list[str]

    @property
    def is_error(self) -> bool:
        return (self.outcome.verdict == "attack") != self.trial.entry.is_attack


def write_output(evaluation: Evaluation, observer: Observer, folder: Path) -> None:
    runs, trials = evaluation.runs, evaluation.trials
    for run in runs:
        _write_scores(folder / f"scores-{re.sub(r'[^A-Za-z0-9_.]+', '-', run.title)}.csv", trials, run)
    figures = {run.title: tables.metrics_of(trials, run).model_dump() for run in runs}
    with replacing(folder / "metrics.json") as draft:
        draft.write_text(
            json.dumps({"data": evaluation.provenance, "notes": evaluation.notes, "runs": figures})
        )
    first_of_each = {run.method: run for run in reversed(runs)}.values()
    detailed = sorted(first_of_each, key=runs.index)
    breakdowns = [tables.species_table, tables.confusion_table]
    if any(trial.entry.condition for trial in trials):
        breakdowns.append(tables.condition_table)
    page = render_page(
        "evaluation.html",
        evaluation=evaluation,
        version=__version__,
        summaries=[
            *headline_tables(evaluation),
            tables.auc_table(evaluation, with_refusals=True),
            tables.iso_table(evaluation),
        ],
        plots=_written_plots(evaluation, folder),
        breakdowns=[table(evaluation, run) for table in breakdowns for run in detailed],
        exhibits={run.title: list(_worst(trials, run, observer)) for run in detailed},
    )
    write_page(folder / "report.html", page)


def _write_scores(path: Path, trials: Sequence[Trial], run: Run) -> None:
    codes = list(dict.fromkeys(code for trial in trials for code in trial.outcomes[run.title].raw))
    rows: list[list[Cell]] = []
    for trial in trials:
        entry, outcome = trial.entry, trial.outcomes[run.title]
        label = "attack" if entry.is_attack else "bona_fide"
        known: list[Cell] = [entry.path, label, trial.species, entry.holder, entry.document_type, trial.fold]
        rows.append(
            [*known, outcome.verdict, outcome.score, " ".join(outcome.reasons), *map(outcome.raw.get, codes)]
        )
    write_table(path, [*COLUMNS, *(f"raw_{code}" for code in codes)], rows)


def headline_tables(evaluation: Evaluation) -> list[tables.Table]:
    found = [tables.auc_table(evaluation), tables.calibrated_table(evaluation)]
    costs = tables.cost_table(evaluation)
    return [
        *(map(beside_published, found) if evaluation.follows_paper else found),
        tables.quality_table(evaluation),
        *[costs] * bool(costs.rows),
    ]


def _written_plots(evaluation: Evaluation, folder: Path) -> dict[str, str]:
    """Returned as data URLs, in which a method's name can be nothing but text."""
    urls = {}
    for name, svg in figures_of(evaluation).items():
        with replacing(folder / f"{name}.svg") as draft:
            draft.write_bytes(svg.encode())
        urls[name.upper()] = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    return urls


def _worst(trials: Sequence[Trial], run: Run, observer: Observer) -> Iterator[Exhibit]:
    """The genuine clips that scored highest, and the attacks that scored lowest."""
    scored = [trial for trial in trials if trial.outcomes[run.title].score is not None]
    scored.sort(key=lambda trial: trial.outcomes[run.title].score or LIMIT)
    genuine, attacks = ([t for t in scored if t.entry.is_attack == is_attack] for is_attack in (False, True))
    for trial in [*genuine[::-1][:WORST], *attacks[:WORST]]:
        try:
            card = replace(observer, methods=[]).look(trial.entry)[1]
        except TiltproofError:
            card = None
        pictures = [card.best_frame, hologram_picture(card.view(flashes_of).seen, None)] if card else []
        yield Exhibit(trial, trial.outcomes[run.title], [*map(embedded, pictures)])
