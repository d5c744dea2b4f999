import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer
from pytest import approx
from typer.testing import CliRunner

from tiltproof.cli.metrics import metrics
from tiltproof.errors import TiltproofError

KNOWN = Path(os.environ.get("TILTPROOF_DATA", Path(__file__).parents[3] / "shared/data")) / "scores"
needs_data = pytest.mark.skipif(not KNOWN.exists(), reason="set TILTPROOF_DATA to the real data")

SCORES = """label,species,score,verdict
bona_fide,,0.1,genuine
Genuine,,0.6,attack
bona_fide,,0.9,Retry
attack,print,0.5,genuine
attack,Print,0.8,attack
attack,screen,0.7,attack
attack,screen,,
"""


def run(*arguments):
    app = typer.Typer()
    app.command()(metrics)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def figures(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "scores.csv").write_text(text, encoding="utf-8")
        return tmp_path / "scores.csv"

    return saved


def test_json(saved):
    found = figures(saved(SCORES), "--threshold", 0.5)
    assert [found[key] for key in ("auc", "apcer", "bpcer", "bpnrr", "apnrr")] == approx(
        [5 / 6, 0.5, 0.5, 1 / 3, 0.25]
    )
    assert found["with_refusals"]["bpcer"] == approx(2 / 3)
    keys = ("auc", "eer", "bpcer10", "bpcer20", "bpcer100", "av_rank", "apcer", "bpcer")
    assert {name: [species[key] for key in keys] for name, species in found["species"].items()} == {
        "print": [0.75, *[0.5] * 7],
        "screen": [1, *[0] * 6, 0.5],
    }


def test_reversed_scores_name_the_flag_on_standard_error(saved):
    assert run(saved(SCORES), "--json").stderr == ""
    reversed_run = run(saved(SCORES), "--json", "--higher-is", "bona-fide")
    assert "--higher-is attack" in reversed_run.stderr
    assert json.loads(reversed_run.stdout)["auc"] == approx(1 / 6)


def test_other_columns_labels_and_a_filter(saved):
    path = saved("Set;Class;P\ntest;ok;0,2\ntest;foil;0,1\ntest;copy;0,9\nval;ok;1\n")
    found = figures(
        path, "--label-column=class", "--score-column=p", "--bona-fide-label=OK", "--where=set=test"
    )
    assert {name: species["auc"] for name, species in found["species"].items()} == {"copy": 1, "foil": 0}


def test_species_names_stay_text_in_tables_and_plots(saved, tmp_path):
    name = r"_[/b]:cat:$\x$<i>张"
    output = run(
        saved(SCORES.replace("screen", name)), "--threshold", 0.5, "--plots", tmp_path / "plots"
    ).stdout
    assert name in output
    assert all(words in output for words in ("83.33", "1/2", "worst species", "With refusals"))
    for plot, legend in [("det.svg", f"{name} (EER 0.0%)"), ("roc.svg", "all attacks (AUC 83.3%)")]:
        assert legend in ElementTree.parse(tmp_path / "plots" / plot).getroot().itertext()


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("label,score\n0,0.1\n1,0.9\n", [], "line 2: label '0' .* --bona-fide-label"),
        ("label,score\n0,0.1\n,0.9\n", ["--bona-fide-label=0"], "line 3: label '' is blank"),
        ("label,score\nattack,0.1\nreal,inf\n", [], "line 3: score 'inf'"),
        ("label,score\nattack,0.1\n", [], "no bona fide samples"),
        ("label,value\nattack,0.1\n", [], "no column 'score'.* --score-column"),
        (SCORES, ["--bona-fide-label=ok"], "no other row"),
        (SCORES, ["--species-column=kind"], "no column 'kind'"),
        (SCORES, ["--where=verdict=maybe"], "Some have: genuine, attack"),
        (SCORES, ["--where=verdict"], "COLUMN=VALUE"),
    ],
)
def test_a_refusal_names_its_cause(saved, text, flags, words):
    with pytest.raises(TiltproofError, match=words):
        run(saved(text), *flags)


@needs_data
@pytest.mark.parametrize("point", ["p95", "p99"])
def test_known_answers_of_msm(point):
    known = json.loads((KNOWN / "msm-fold0.expected.json").read_bytes())
    found = figures(KNOWN / "msm-fold0.csv", "--threshold", known["thresholds"][point])
    assert {name: species["auc"] for name, species in found["species"].items()} == approx(known["auc"])
    flagged = {"origins": found["bpcer"]} | {
        name: 1 - species["apcer"] for name, species in found["species"].items()
    }
    assert flagged == approx({name: shares[point] for name, shares in known["flagged"].items()})


@needs_data
@pytest.mark.parametrize("point", ["bpcer20", "far", "eer", "min-hter"])
def test_known_answers_of_bob_pad(point):
    known = json.loads((KNOWN / "bob-pad.expected.json").read_bytes())
    columns = ["--label-column=is_bonafide", "--bona-fide-label=True", "--species-column=attack_type"]
    found = figures(
        KNOWN / "bob-pad.csv", *columns, "--higher-is=bona-fide", "--threshold", known[point]["threshold"]
    )
    assert {name: species["apcer"] for name, species in found["species"].items()} == known[point][
        "apcer_per_group"
    ]
    assert (found["apcer"], found["bpcer"]) == (known[point]["apcer"], known[point]["bpcer"])
    assert found["eer"] == approx(known["eer"]["bpcer"])
    # Bob cuts at the last attack that it accepts. Cutting just short of the next one refuses fewer people.
    assert known["bpcer20"]["bpcer"] - 0.005 < found["bpcer20"] <= known["bpcer20"]["bpcer"]


@needs_data
@pytest.mark.parametrize(
    ("file", "flags", "auc"),
    [
        ("bob-ties.csv", [], 0.9326),
        ("fantasyid-trufor.csv", ["--bona-fide-label=bonafide", "--where=protocol=test"], 0.9353),
    ],
)
def test_known_aucs(file, flags, auc):
    assert round(figures(KNOWN / file, "--higher-is=bona-fide", *flags)["auc"], 4) == auc
