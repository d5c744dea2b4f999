"""A measurement, for a person."""

from rich import box
from rich.table import Column, Table

from tiltproof.cli.terminal import printable, stdout
from tiltproof.metrics import Estimate, Metrics
from tiltproof.metrics.result import percent

TITLES = {
    "auc": "AUC",
    "eer": "EER",
    "bpcer10": "BPCER10",
    "bpcer20": "BPCER20",
    "bpcer100": "BPCER100",
    "av_rank": "AV-Rank",
    "apcer": "APCER",
    "bpcer": "BPCER",
    "f_score": "F-score",
    "apnrr": "APNRR",
    "bpnrr": "BPNRR",
}

# As many as fit beside a species' name in 80 columns.
SPECIES_FIGURES = ("auc", "eer", "bpcer20", "apcer", "apnrr")


def print_metrics(result: Metrics) -> None:
    stdout.print(_summary(result))
    if len(result.species) > 1:
        stdout.print()
        stdout.print(_by_species(result))


def _summary(result: Metrics) -> Table:
    has_refusals = bool(result.apnrr or result.bpnrr)
    numbers = ["%", "95% interval", "Count", *(["With refusals"] if has_refusals else [])]
    table = _table(
        "Figure", *(Column(title, justify="right") for title in numbers), Column("Attacks", overflow="fold")
    )
    for name, title in TITLES.items():
        if name not in result.with_refusals.details:
            continue
        estimate = result.details.get(name)
        cells = ["-", "", ""] if estimate is None else _cells(estimate)
        if has_refusals:
            cells.append(_percent(getattr(result.with_refusals, name)))
        table.add_row(title, *cells, _basis(estimate or result.with_refusals.details[name]))
    return table


def _by_species(result: Metrics) -> Table:
    names = [name for name in SPECIES_FIGURES if name in result.details]
    numbers = ["Samples", *(f"{TITLES[name]} %" for name in names)]
    table = _table(Column("Species", overflow="fold"), *(Column(title, justify="right") for title in numbers))
    for species, figures in result.species.items():
        cells = (_percent(getattr(figures, name)) for name in names)
        table.add_row(printable(species), str(figures.details["apnrr"].total), *cells)
    return table


def _table(*columns: str | Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _cells(estimate: Estimate) -> list[str]:
    count = "" if estimate.total is None else f"{estimate.count}/{estimate.total}"
    return [_percent(estimate.value), " to ".join(map(_percent, estimate.interval)), count]


def _basis(estimate: Estimate) -> str:
    return "worst species" if estimate.basis == "worst_species" else estimate.basis or ""


def _percent(value: float | None) -> str:
    return percent(value, decimals=2)
