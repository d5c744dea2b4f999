import json
import re
import subprocess
import sys

import pytest
from studio import run

FIELDS = {
    "verdict",
    "score",
    "reasons",
    "checks",
    "document",
    "source",
    "sha256",
    "profile",
    "version",
    "timings_ms",
}


@pytest.mark.parametrize(
    ("clips", "status"),
    [(["genuine"], 0), (["genuine", "still"], 3), (["still", "copy"], 1), (["copy", "text", "genuine"], 2)],
)
def test_lines_come_in_order_and_the_worst_sets_the_status(clips, status, studio, profile_path, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    known = {
        "genuine": (studio.scene(), "genuine"),
        "still": (studio.scene(tilt_deg=0), "retry"),
        "copy": (studio.scene("copy_without_holo"), "attack"),
        "text": (tmp_path / "notes.mp4", None),
    }
    finished = run(
        "verify", *(known[name][0] for name in clips), "--profile", profile_path, "--json", "--jobs=2"
    )
    lines = [json.loads(line) for line in finished.stdout.splitlines()]
    assert finished.returncode == status
    assert [(line["source"], line.get("verdict")) for line in lines] == [
        (str(known[n][0]), known[n][1]) for n in clips
    ]
    assert all(set(line) == (FIELDS if "verdict" in line else {"source", "error"}) for line in lines)


def test_a_person_gets_a_table(studio):
    finished = run("verify", studio.scene())
    assert finished.returncode == 4
    assert "unverified" in finished.stdout


def test_a_damaged_profile_is_named(studio, profile_path, tmp_path):
    (tmp_path / "cut.profile").write_bytes(profile_path.read_bytes()[:500])
    finished = run("verify", studio.scene(), "--profile", tmp_path / "cut.profile", "--json")
    assert (finished.returncode, finished.stdout) == (2, "")
    assert "profile 'cut' is damaged" in finished.stderr


def test_a_limit_can_be_lowered(studio):
    finished = run("verify", studio.scene(), "--json", "--limit", "duration_s=2")
    assert json.loads(finished.stdout)["error"]["code"] == "limit_exceeded"


def test_a_report_is_self_contained_and_keeps_a_name_as_text(studio, profile_path, tmp_path):
    clip = tmp_path / "<img src=x onerror=alert(1)>.mp4"
    clip.write_bytes(studio.scene("photo_replacement").read_bytes())
    run("verify", clip, "--profile", profile_path, "--report", tmp_path / "reports")
    (page,) = (path.read_text() for path in (tmp_path / "reports").iterdir())
    assert "<img src=x" not in page
    assert all(
        text in page for text in ("&lt;img src=x", "Hologram seen", "Hologram expected", "dead_portrait")
    )
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def test_help_loads_no_heavy_library():
    script = "import sys, tiltproof.cli; print(sorted({'av', 'cv2', 'numpy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_report_that_cannot_be_written_costs_no_verdict(studio, profile_path, tmp_path):
    command = ["verify", studio.scene(), "--profile", profile_path, "--json", "--report", tmp_path]
    run(*command)
    (page,) = tmp_path.iterdir()
    page.unlink()
    page.mkdir()
    finished = run(*command)
    assert (finished.returncode, json.loads(finished.stdout)["verdict"]) == (2, "genuine")


def test_verifying_leaves_no_telemetry_behind(studio, tmp_path, monkeypatch):
    clip = studio.scene()
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    assert run("verify", clip).returncode == 4
    assert not any(tmp_path.iterdir())
