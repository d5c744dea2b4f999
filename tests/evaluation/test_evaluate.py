import csv
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import pytest
from PIL import Image
from studio import run, shot

from tiltproof import TiltproofError
from tiltproof.checks.method import Finding, Measure, Scorer
from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.manifest import Entry
from tiltproof.evaluation import observer
from tiltproof.evaluation.protocol import evaluate
from tiltproof.methods import find_methods

METHODS_PAGE = Path(__file__).parents[2] / "docs/own-methods.md"


class Spy(Scorer):
    """Notes what a method could tell the classes apart by."""

    name = "spy"
    measures = (Measure("spy", "spied", ""),)
    seen: ClassVar[set] = set()

    @classmethod
    def view(cls, card):
        cls.seen.add((len(card.timeline.times_s), tuple(card.trace.corners_xy[2])))

    def score(self, view):
        return [Finding("spy", {"spied": 0.0})]


@pytest.fixture
def entries(studio, enrolled_clips):
    def entry(path, species, fold):
        return Entry(path, bool(species), species, fold=fold, rectified=True, simulated=True)

    tested = {None: studio.rectified(), "swap": studio.rectified("swap"), "<b>": studio.rectified("no_holo")}
    return [entry(clip, None, "train") for clip in enrolled_clips] + [
        entry(p, s, "test") for s, p in tested.items()
    ]


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_the_documented_method_runs_through_every_command(entries, tmp_path):
    (tmp_path / "shimmer.py").write_text(re.search(r"```python\n(.*?)```", METHODS_PAGE.read_text(), re.S)[1])
    lines = [
        f"{e.path},{'attack' if e.is_attack else 'genuine'},{e.species or ''},{e.fold},true" for e in entries
    ]
    (tmp_path / "manifest.csv").write_text("\n".join(["path,label,species,fold,simulated", *lines]))
    method = ["--rectified", "--method", "shimmer:Shimmer"]

    assert run("evaluate", ".", "-o", "out", *method, cwd=tmp_path).returncode == 0
    for name in ("default", "shimmer", "default-shimmer"):
        scores = tmp_path / f"out/scores-{name}.csv"
        assert len(rows(scores)) == 3
        assert json.loads(run("metrics", scores, "--json").stdout)["species"]["<b>"]["auc"] == 1
    page = (tmp_path / "out/report.html").read_text()
    assert "Table 1. AUC on simulated data" in page and "data:image/jpeg" in page
    assert "<b>" not in page

    assert (
        run("enroll", *(e.path for e in entries[:6]), "-o", "own.profile", *method, cwd=tmp_path).returncode
        == 0
    )
    result = run("verify", entries[6].path, "--profile", "own.profile", "--json", *method, cwd=tmp_path)
    assert json.loads(result.stdout)["checks"]["shimmer"]["status"] == "pass"


def test_an_interrupted_run_resumes_and_tracks_nothing_twice(entries, tmp_path, monkeypatch):
    def interrupt(done, total):
        if done == total - 2:
            raise KeyboardInterrupt

    tracked, track_card = [], observer.track_card
    monkeypatch.setattr(observer, "track_card", lambda *a, **k: tracked.append(1) or track_card(*a, **k))
    entries = entries[3:]
    with pytest.raises(KeyboardInterrupt):
        evaluate([entries], tmp_path / "resumed", on_progress=interrupt, jobs=1)
    resumed = evaluate([entries], tmp_path / "resumed")
    assert len(tracked) == len(entries)
    assert resumed.trials == evaluate([entries], tmp_path / "whole").trials


def test_rate_and_size_cannot_tell_joined_sets_apart(studio, entries, tmp_path):
    larger = replace(shot().document_type, width_px=800)
    other = replace(entries[-1], path=studio.rectified("no_holo", fps=18, card=larger))
    evaluation = evaluate([entries[:7], [other]], tmp_path, methods=[Spy])
    assert len({frames for frames, _ in Spy.seen}) == 1
    assert len({height for _, (_, height) in Spy.seen}) == 1
    assert any("thinned to 6 fps" in note for note in evaluation.notes)


def test_an_unreadable_clip_is_counted_not_dropped(entries, tmp_path):
    (tmp_path / "broken.mp4").write_text("no video")
    evaluation = evaluate(
        [[entries[0], entries[6], replace(entries[7], path=tmp_path / "broken.mp4")]], tmp_path
    )
    broken = next(row for row in rows(tmp_path / "scores-default.csv") if row["label"] == "attack")
    assert (broken["verdict"], broken["score"], broken["reasons"]) == ("retry", "", "unreadable")
    assert "1 test clips could not be read" in evaluation.notes[-1]


def test_unusable_data_is_refused_before_any_work(entries, tmp_path):
    class Whole(Spy):
        needs_whole_document = True

    refusals = {
        "only one region": ([replace(entry, region_only=True) for entry in entries], [Whole]),
        "give the label away": ([*entries[:-1], replace(entries[-1], rectified=False)], []),
        "no genuine clip": (entries[6:], []),
    }
    for message, (dataset, methods) in refusals.items():
        with pytest.raises(TiltproofError, match=message):
            evaluate([dataset], tmp_path, methods=methods)
    assert not any(tmp_path.iterdir())


def test_a_cap_on_enrolment_must_leave_a_trained_method_its_holders(tmp_path):
    twice_each = [Entry(tmp_path / f"{n}.mp4", False, holder=str(n // 2), fold="train") for n in range(24)]
    dataset = [*twice_each, Entry(tmp_path / "tested.mp4", False, fold="test")]
    with pytest.raises(TiltproofError, match=r"needs 12 genuine holders.*--enrol-clips"):
        evaluate([dataset], tmp_path, methods=find_methods(["midv-holo"]), enrol_clips=[12])


@pytest.mark.parametrize("tree", ["images", "cropped"])
def test_midv_holo_as_published(tree, tmp_path):
    clips = {f"origins/ID/id01_0{holder}_01": ("genuine", holder) for holder in (1, 2, 3)}
    clips["fraud/copy_without_holo/ID/id01_01_01"] = ("copy_without_holo", 1)
    for name, (species, holder) in clips.items():
        camera = shot(species, holder, short_side_px=540 if tree == "images" else None).camera()
        for folder in (tree, "markup"):
            (tmp_path / folder / name).mkdir(parents=True)
        for index, picture in enumerate(camera.film(5)):
            file = f"{name}/img_{index + 1:04}.jpg"
            Image.fromarray(picture if tree == "images" else picture[40:370, :350]).save(
                tmp_path / tree / file, quality=92
            )
            template = {"template_quad": camera.corners_xy(index / 5).tolist()}
            (tmp_path / f"markup/{file}.json").write_text(
                json.dumps({"document": {"templates": {"x": template}}})
            )
    evaluation = evaluate([read_dataset(tmp_path / tree, frames_fps=5)], tmp_path / "out")
    verdicts = sorted(
        (trial.entry.is_attack, trial.outcomes["default"].verdict) for trial in evaluation.trials
    )
    assert verdicts == [(False, "genuine")] * 3 + [(True, "attack")]
    assert ("markup" if tree == "images" else "one region") in evaluation.notes[0]
