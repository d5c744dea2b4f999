import json

from studio import run

from tiltproof import Profile


def test_a_manifest_is_enrolled_without_its_attacks(studio, enrolled_clips, tmp_path):
    rows = [f"{clip};Genuine;holder {number // 2}" for number, clip in enumerate(enrolled_clips[:4])]
    rows += [f"{studio.rectified('swap')};attack;", f"{studio.rectified('copy_without_holo')};genuine;"]
    (tmp_path / "clips.csv").write_text("\r\n".join(["Path;Label;Holder", *rows]), encoding="utf-16")
    finished = run("enroll", tmp_path / "clips.csv", "--rectified", "-o", tmp_path / "new/id.profile")
    assert finished.returncode == 0
    assert "0 of 4 clips" in finished.stdout and "extrapolated" in finished.stdout
    assert "Skipped 1" in finished.stderr and "(no_hologram)" in finished.stderr
    assert Profile.load(tmp_path / "new/id.profile").enrolment.clips == 4


def test_two_manifests_may_not_mix_two_types(enrolled_clips, tmp_path):
    for name, clip in zip(("card", "passport"), enrolled_clips, strict=False):
        (tmp_path / f"{name}.csv").write_text(f"path,document_type\n{clip},{name}\n")
    finished = run("enroll", "card.csv", "passport.csv", "--rectified", "-o", "id.profile", cwd=tmp_path)
    assert finished.returncode == 2
    assert "2 document types" in finished.stderr


def test_a_failed_enrolment_leaves_the_old_profile(studio, profile_path, tmp_path):
    old = tmp_path / "id.profile"
    old.write_bytes(profile_path.read_bytes())
    finished = run("enroll", studio.rectified("copy_without_holo"), "--rectified", "-o", old)
    assert finished.returncode == 2
    assert "--no-hologram" in finished.stderr
    assert old.read_bytes() == profile_path.read_bytes()


def test_only_a_profile_is_overwritten(enrolled_clips, tmp_path):
    clip = tmp_path / "first.mp4"
    clip.write_bytes(enrolled_clips[0].read_bytes())
    assert run("enroll", "--rectified", "-o", clip, enrolled_clips[1]).returncode == 2
    assert clip.read_bytes() == enrolled_clips[0].read_bytes()


def test_the_demo_gets_every_verdict_right(tmp_path):
    assert run("demo", cwd=tmp_path).returncode == 0
    folder = tmp_path / "tiltproof-demo"
    assert len(list((folder / "reports").glob("*.html"))) == 6
    lines = run("verify", folder / "verify", "--profile", folder / "specimen.profile", "--json").stdout
    verdicts = {
        (r["source"].endswith("genuine.mp4"), r["verdict"]) for r in map(json.loads, lines.splitlines())
    }
    assert verdicts == {(True, "genuine"), (False, "attack")}
