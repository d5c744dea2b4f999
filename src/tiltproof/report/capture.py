"""The page that shows an analyst why one capture got its verdict."""

import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.checks.hologram.flashes import MAP_SHAPE
from tiltproof.document.canvas import HEIGHT, WIDTH
from tiltproof.document.card import TrackedCard
from tiltproof.engine.flaws import REQUIREMENTS
from tiltproof.engine.result import Result
from tiltproof.engine.verifier import Examination
from tiltproof.report.pages import embedded, render_page, write_page

MEANINGS = {
    "genuine": "Every check that the profile needs ran and passed.",
    "attack": "At least one check failed.",
    "retry": "The capture cannot be judged. Ask the holder for another.",
    "unverified": "Nothing failed, but no hologram design was confirmed.",
}
QUESTIONS = {
    "hologram": "Does anything flash?",
    "design": "Do the flashes draw the enrolled design?",
    "portrait": "Is the design live over the face?",
    "dynamics": "Do its parts light in turn and change colour?",
    "continuity": "Is it one document, in one take?",
    "screen": "Is it shown on a display?",
    "print": "Is it a printed copy?",
    "composite": "Was the portrait or the text changed?",
    "challenge": "Did it move as the capture page asked?",
}
MOMENTS = 4
CHART_WH = (460, 120)
USUAL_ASPECT = 1.5
FACE_RGB, FAILURE_RGB = (90, 200, 255), (220, 20, 20)


@dataclass(frozen=True)
class Chart:
    title: str
    lines: dict[str, str]  # SVG points, by label
    top: str
    bottom: str
    start_s: float
    end_s: float


def write_report(examination: Examination, folder: Path) -> Path:
    """Write the page into `folder`, under a name that no other capture shares."""
    result = examination.result
    stem = re.sub(r"[^\w-]+", "_", Path(result.source).stem).strip("_")[:50] or "capture"
    return write_page(folder / f"{stem}-{result.sha256[:8]}.html", report_page(examination))


def report_page(examination: Examination) -> bytes:
    result, card = examination.result, examination.card
    pictures = {
        name: picture for finding in examination.findings for name, picture in finding.pictures.items()
    }
    return render_page(
        "capture.html",
        result=result,
        name=Path(result.source).name,
        meaning=MEANINGS[result.verdict],
        questions=QUESTIONS,
        requirements=REQUIREMENTS,
        aspect=card.scene.aspect if card and card.scene else USUAL_ASPECT,
        figures=_figures(card, result, pictures) if card else {},
        closeups={
            caption: embedded(picture)
            for finding in examination.findings
            for caption, picture in finding.pictures.items()
            if picture.ndim == 3 and result.checks[finding.check].status == "fail"
        },
        moments=_moments(card, pictures["area_by_frame"]) if card and "area_by_frame" in pictures else {},
        charts=_charts(card, pictures) if card and len(card.frames) > 1 else [],
        chart_wh=CHART_WH,
    )


def hologram_picture(level: Array, face: Array | None) -> Rgb:
    """A map of 0 to 1, from black through purple to yellow, with the face outlined."""
    glowing_bgr = cv2.applyColorMap(cv2.convertScaleAbs(level, alpha=255), cv2.COLORMAP_INFERNO)
    picture = cv2.resize(cv2.cvtColor(glowing_bgr, cv2.COLOR_BGR2RGB), (WIDTH, HEIGHT))
    if face is not None:
        inside = (cv2.resize(face, (WIDTH, HEIGHT)) > 0.5).astype(np.uint8)
        outlines = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.drawContours(picture, outlines, -1, FACE_RGB, 1, cv2.LINE_AA)
    return picture


def _marked(card: TrackedCard, result: Result) -> Rgb:
    """With a box where each failed check saw it most clearly."""
    picture = card.best_frame.copy()
    for name, check in result.checks.items():
        if check.status == "fail" and "box" in check.evidence:
            start, end = (np.reshape(np.array(check.evidence["box"]), (2, 2)) * (WIDTH, HEIGHT)).astype(int)
            cv2.rectangle(picture, start - 2, end + 2, FAILURE_RGB, 3)
            above = np.maximum(start - (0, 8), (0, 16))
            cv2.putText(picture, name, above, cv2.FONT_HERSHEY_SIMPLEX, 0.6, FAILURE_RGB, 2)
    return picture


def _figures(card: TrackedCard, result: Result, pictures: dict[str, Array]) -> dict[str, str]:
    figures = {"The document": _marked(card, result)}
    for name, picture in pictures.items():
        if name != "face" and picture.shape == MAP_SHAPE:
            figures[f"Hologram {name}"] = hologram_picture(picture, pictures.get("face"))
    return {caption: embedded(picture) for caption, picture in figures.items()}


def _moments(card: TrackedCard, area_by_frame: Array) -> dict[str, str]:
    """From each quarter of the clip, the frame that flashed most."""
    parts = np.array_split(np.arange(len(card.frames)), min(MOMENTS, len(card.frames)))
    brightest = [part[area_by_frame[part].argmax()] for part in parts]
    return {f"{card.times_s[index]:.1f} s": embedded(card.frames[index]) for index in brightest}


def _charts(card: TrackedCard, pictures: dict[str, Array]) -> list[Chart]:
    charts = []
    if "area_by_frame" in pictures:
        percent = 100 * pictures["area_by_frame"]
        series = {"share of the document": percent}
        charts.append(_chart("Flashes", card.times_s, series, (0, max(percent.max(), 1)), "{:.1f}%"))
    if card.scene:
        across, down = card.scene.tilt_deg.T
        reach = max(np.abs(card.scene.tilt_deg).max(), 15)
        series = {"left and right": across, "up and down": down}
        charts.append(_chart("Tilt", card.times_s, series, (-reach, reach), "{:.0f}°"))
    return charts


def _chart(
    title: str, times_s: Array, series: dict[str, Array], span: tuple[float, float], label: str
) -> Chart:
    xs = np.interp(times_s, times_s[[0, -1]], (0, CHART_WH[0]))
    lines = {
        name: " ".join(
            f"{x:.1f},{y:.1f}" for x, y in zip(xs, np.interp(values, span, (CHART_WH[1], 0)), strict=True)
        )
        for name, values in series.items()
    }
    return Chart(title, lines, label.format(span[1]), label.format(span[0]), times_s[0], times_s[-1])
