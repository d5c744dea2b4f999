"""`tiltproof metrics`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tiltproof.cli.terminal import tell
from tiltproof.errors import TiltproofError
from tiltproof.files import replacing

if TYPE_CHECKING:
    from tiltproof.metrics import Metrics, Scores


def metrics(
    file: Annotated[Path, typer.Argument(metavar="SCORES", help="A CSV file with labels and scores.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as one line of JSON.")] = False,
    higher_is: Annotated[
        Literal["attack", "bona-fide"], typer.Option(help="What a high score means.")
    ] = "attack",
    threshold: Annotated[
        float | None, typer.Option(help="Add APCER, BPCER and F-score. A score equal to it is accepted.")
    ] = None,
    label_column: Annotated[str, typer.Option(metavar="NAME", help="The column of labels.")] = "label",
    score_column: Annotated[str, typer.Option(metavar="NAME", help="The column of scores.")] = "score",
    species_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of attack species.", show_default="species")
    ] = None,
    bona_fide_label: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="Take this label as bona fide and all others as attacks."),
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only such rows. May be repeated.")
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write det.svg and roc.svg there.")
    ] = None,
) -> None:
    """Measure a file of scores under ISO/IEC 30107-3."""
    from tiltproof.metrics import measure, read_scores

    read = read_scores(
        file,
        label_column=label_column,
        score_column=score_column,
        species_column=species_column,
        bona_fide_label=bona_fide_label,
        where=_conditions(where or []),
    )
    result = measure(read.is_attack, read.scores, read.species, higher_is=higher_is, threshold=threshold)
    if threshold is None and result.with_refusals.auc is None:
        absent = "bona fide samples" if read.is_attack.any() else "attacks"
        raise TiltproofError("one_class", f"{file} has no {absent}. Add some, or give --threshold.")
    if result.looks_reversed:
        other = "bona-fide" if higher_is == "attack" else "attack"
        tell(f"The scores look reversed (AUC {result.auc:.3f}). Try --higher-is {other}.")
    if plots is not None:
        _write_plots(plots, read, result, title=file.name)
    if as_json:
        typer.echo(result.model_dump_json().encode())
    else:
        from tiltproof.cli.metrics_tables import print_metrics

        print_metrics(result)


def _conditions(where: list[str]) -> dict[str, str]:
    conditions = {}
    for condition in where:
        column, equals, value = condition.partition("=")
        if not equals or column in conditions:
            raise TiltproofError("usage", f"--where takes COLUMN=VALUE, once a column, not '{condition}'.")
        conditions[column] = value
    return conditions


def _write_plots(folder: Path, read: "Scores", result: "Metrics", title: str) -> None:
    from tiltproof.metrics import curves_of
    from tiltproof.metrics.plots import det_svg, roc_svg

    curves = curves_of(read.is_attack, read.scores, read.species, higher_is=result.higher_is)
    try:
        for name, draw in (("det.svg", det_svg), ("roc.svg", roc_svg)):
            with replacing(folder / name) as draft:
                draft.write_text(draw(curves, title), encoding="utf-8")
    except OSError as error:
        raise TiltproofError("unwritable", f"No plot can be written to {folder}: {error.strerror}.") from None
