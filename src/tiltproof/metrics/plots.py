"""DET and ROC plots, as SVG text."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from tiltproof.arrays import Array
from tiltproof.metrics.curve import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DET_TICKS_PERCENT = (0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95)

# A rate of 0 or 1 lies infinitely far out on a DET plot. It is drawn at these edges, to stay in sight.
DET_EDGES = (0.0005, 0.99)

# Points added along a DET curve. A side is straight in rates, and so bent on normal scales.
DET_POINTS = 1000

# Ten colours in each of these tell 40 curves apart.
LINE_STYLES = ("-", "--", ":", "-.")
LEGEND_ROWS = 26
SIDE_INCHES = 5
ROC_LABELS = "Bona fide refused: BPCER (%)", "Attacks refused: 100 - APCER (%)"


def det_svg(curves: Mapping[str, Curve], title: str = "") -> str:
    """BPCER against APCER on normal-deviate scales, where two Gaussian classes make a straight line."""
    axes = _axes(title, "APCER (%)", "BPCER (%)")
    ticks, labels = ndtri(np.array(DET_TICKS_PERCENT) / 100), [f"{tick:g}" for tick in DET_TICKS_PERCENT]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    for curve in curves.values():
        axes.plot(*(ndtri(np.clip(rates, *DET_EDGES)) for rates in _with_bent_sides(curve)))
    _diagonal(axes, *ndtri(DET_EDGES))  # equal errors
    names = [f"{name} (EER {curve.eer:.1%})" for name, curve in curves.items()]
    return _svg(axes, names)


def roc_svg(curves: Mapping[str, Curve], title: str = "") -> str:
    """Attacks refused against bona fide samples refused."""
    axes = _axes(title, *ROC_LABELS)
    for curve in curves.values():
        axes.plot(100 * curve.bpcer, 100 * (1 - curve.apcer))
    _diagonal(axes, 0, 100)  # chance
    names = [f"{name} (AUC {curve.auc:.1%})" for name, curve in curves.items()]
    return _svg(axes, names)


def roc_bands_svg(folds: Mapping[str, Sequence[Curve]], title: str = "") -> str:
    """For each name, the mean of its folds' ROC curves, in a band of one standard deviation."""
    axes, bpcer = _axes(title, *ROC_LABELS), np.linspace(0, 1, 201)
    for curves in folds.values():
        refused = 100 * np.array([np.interp(bpcer, c.bpcer[::-1], 1 - c.apcer[::-1]) for c in curves])
        (line,) = axes.plot(np.append(0, 100 * bpcer), np.append(0, refused.mean(axis=0)))
        low, high = (refused.mean(axis=0) + np.outer([-1, 1], refused.std(axis=0))).clip(0, 100)
        axes.fill_between(100 * bpcer, low, high, color=line.get_color(), alpha=0.1, linewidth=0)
    _diagonal(axes, 0, 100)  # chance
    return _svg(
        axes, [f"{name} (AUC {np.mean([c.auc for c in curves]):.1%})" for name, curves in folds.items()]
    )


def scatter_svg(points: Mapping[str, Array], title: str, x_label: str, y_label: str) -> str:
    """Each row of `points` is x, y, and whether to mark it with a cross rather than a dot."""
    axes = _axes(title, x_label, y_label)
    dots = [axes.plot(*rows[rows[:, 2] == 0, :2].T, "o", markersize=4)[0] for rows in points.values()]
    for rows, line in zip(points.values(), dots, strict=True):
        axes.plot(*rows[rows[:, 2] != 0, :2].T, "x", markersize=5, color=line.get_color())
    return _svg(axes, list(points))


def _diagonal(axes: "Axes", low: float, high: float) -> None:
    axes.plot((low, high), (low, high), "-", color="0.7", linewidth=0.8, zorder=1)


def _with_bent_sides(curve: Curve) -> tuple[Array, Array]:
    along = curve.apcer - curve.bpcer
    points = np.union1d(along, np.linspace(-1, 1, DET_POINTS))
    return np.interp(points, along, curve.apcer), np.interp(points, along, curve.bpcer)


def _axes(title: str, x_label: str, y_label: str) -> "Axes":
    from matplotlib import color_sequences
    from matplotlib.figure import Figure

    axes = Figure(figsize=(SIDE_INCHES, SIDE_INCHES)).add_axes((0, 0, 1, 1), xlabel=x_label, ylabel=y_label)
    colours = color_sequences["tab10"]
    axes.set_prop_cycle(
        color=colours * len(LINE_STYLES), linestyle=[style for style in LINE_STYLES for _ in colours]
    )
    axes.set_title(title, parse_math=False)
    axes.margins(0.015)
    axes.grid(color="0.92")
    return axes


def _svg(axes: "Axes", names: list[str]) -> str:
    from matplotlib import rc_context

    columns = 1 + (len(names) - 1) // LEGEND_ROWS
    legend = axes.legend(
        axes.lines[: len(names)],
        names,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        fontsize=8,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure = axes.get_figure(root=True)
    assert figure is not None
    svg = io.StringIO()
    # Text stays text, so the viewer's fonts draw any script. Without a date or random ids, reruns are equal.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tiltproof"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
    text_with_prolog = svg.getvalue()
    return text_with_prolog[text_with_prolog.index("<svg") :]
