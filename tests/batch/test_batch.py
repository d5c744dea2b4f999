import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from studio import lacking, lacking_module, run

lacking_module("ray")

from clusters import kill_family, listeners, ray_cluster, running, s3_server  # noqa: E402
from pyarrow import fs, parquet  # noqa: E402
from servers import wait_until  # noqa: E402

from tiltproof.batch.ledger import Ledger  # noqa: E402
from tiltproof.errors import TiltproofError  # noqa: E402

DIES_ON_OPENING = """
import os, signal, sys

def die(event, arguments):
    if event == "open" and str(arguments[0]).endswith("fatal.jpg"):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die)
"""


def essence(row):
    return {
        name: row[name] for name in ("verdict", "score", "reasons", "checks", "document", "sha256", "profile")
    }


def verified(verifier, clip):
    return essence(json.loads(verifier.verify(clip).model_dump_json()))


def rows_of(path):
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def is_judging(node):
    with suppress(psutil.Error):  # Ray's processes come and go
        processes = psutil.Process(node.pid).children(recursive=True)
        return any(file.path.endswith(".mp4") for process in processes for file in process.open_files())
    return False


def test_a_folder_with_a_bad_file_and_a_rerun(studio, profile_path, verifier, tmp_path):
    archive, output = tmp_path / "archive", tmp_path / "out.parquet"
    archive.mkdir()
    shutil.copy(studio.scene(), archive / "a.mp4")
    (archive / "bad.mp4").write_text("no video")
    command = "batch", archive, "-o", output, "--profile", profile_path
    with subprocess.Popen([sys.executable, "-m", "tiltproof", *command]) as driver:
        addresses = set()
        while driver.poll() is None:
            addresses |= listeners(driver.pid)
            time.sleep(0.3)
    assert addresses == {"127.0.0.1"}
    assert "Judged 0 of 2" in run(*command).stdout
    shutil.copy(studio.scene("copy_without_holo"), archive / "b.mp4")
    assert "Judged 1 of 3" in run(*command).stdout
    rows = {row["source"].rpartition("/")[2]: row for row in parquet.read_table(output).to_pylist()}
    assert [rows[name]["verdict"] for name in sorted(rows)] == ["genuine", "attack", None]
    assert rows["bad.mp4"]["error"]["code"] == "unreadable"
    assert json.loads(rows["a.mp4"]["checks"]) == verified(verifier, studio.scene())["checks"]
    assert "Judged 3 of 3" in run(*command[:4]).stdout  # with no profile, every row is out of date
    assert parquet.read_table(output).num_rows == 3


def test_a_file_that_kills_its_worker_gets_an_error_and_its_neighbours_a_verdict(studio, tmp_path):
    archive, output = tmp_path / "archive", tmp_path / "out.jsonl"
    archive.mkdir()
    for name in ("a", "fatal", "g", "h", "i"):
        shutil.copy(studio.photo(), archive / f"{name}.jpg")
    (tmp_path / "sitecustomize.py").write_text(DIES_ON_OPENING)
    command = "batch", archive, "-o", output, "--jobs", 1
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    with running([sys.executable, "-m", "tiltproof", *command], environment) as driver:
        assert driver.wait(180) == 0
    errors = {row["source"]: row["error"]["code"] for row in rows_of(output) if "verdict" not in row}
    assert (len(rows_of(output)), errors) == (5, {str(archive / "fatal.jpg"): "failed"})
    assert "Judged 1 of 5" in run(*command).stdout
    assert all("verdict" in row for row in rows_of(output))


def test_a_file_that_never_opens_ends_its_worker_in_time(studio, tmp_path):
    shutil.copy(studio.photo(), tmp_path)
    program = f"""
import json, sys, time
from tiltproof import Limits
from tiltproof.batch.archive import items_of
from tiltproof.batch.judging import Brief, Judge
from tiltproof.portable import PortableVerifier

[item] = items_of({str(tmp_path)!r}, False)
judge = Judge(Brief(PortableVerifier.of([], [], Limits()).model_dump_json(), timeout_s=1))
sys.addaudithook(lambda event, arguments: event == "open" and time.sleep(600))
judge({{"json": json.dumps(item)}})
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert finished.stderr.startswith("Timeout (0:00:01)")


def test_the_files_of_a_lost_node_are_judged_in_the_same_run(studio, tmp_path):
    archive, output, count = tmp_path / "archive", tmp_path / "out.jsonl", 20
    archive.mkdir()
    for n in range(count):
        shutil.copy(studio.scene(), archive / f"{n}.mp4")

    with ray_cluster(os.environ) as (address, second_node):
        command = [sys.executable, "-m", "tiltproof", "batch", archive, "-o", output, "--address", address]
        command += ["--jobs", "2"]  # the second node may not have joined yet, and would then get no worker
        with running(command, os.environ) as driver:
            wait_until(lambda: is_judging(second_node), 120)
            kill_family(second_node)
            assert driver.wait(240) == 0
    assert [row.get("verdict") for row in rows_of(output)] == ["unverified"] * count


def test_a_torn_journal_loses_only_its_last_row(tmp_path):
    (tmp_path / "out.jsonl.journal").write_text('{"source": "a", "run_key": "1"}\n{"source": "b", "run')
    with Ledger.open(tmp_path / "out.jsonl") as ledger:
        ledger.add({"source": "c", "run_key": "1"})
        ledger.merge()
    assert [row["source"] for row in rows_of(tmp_path / "out.jsonl")] == ["a", "c"]


def test_a_second_batch_is_refused_and_leaves_the_first_its_journal(tmp_path):
    with Ledger.open(tmp_path / "out.jsonl") as ledger:
        with pytest.raises(TiltproofError, match="Another batch"), Ledger.open(tmp_path / "out.jsonl"):
            pass
        ledger.add({"source": "a", "run_key": "1"})
        assert json.loads((tmp_path / "out.jsonl.journal").read_text())["source"] == "a"


@pytest.mark.parametrize("name", ["notes.jsonl", "clip.mp4"])
def test_another_file_is_never_replaced(name, studio, tmp_path):
    (tmp_path / name).write_text('{"source": "mine"}')
    finished = run("batch", studio.scene().parent, "-o", tmp_path / name)
    assert "is not a batch's output" in finished.stderr
    assert (tmp_path / name).read_text() == '{"source": "mine"}'


def test_two_nodes_and_s3_outlast_a_lost_node_and_a_lost_driver(studio, profile_path, verifier, tmp_path):
    shutil.which("weed") or lacking("SeaweedFS")
    clips, output, count = [studio.scene(), studio.scene("copy_without_holo")], tmp_path / "out.jsonl", 24
    journal = tmp_path / "out.jsonl.journal"
    with s3_server(tmp_path) as (store, environment), ray_cluster(environment) as (address, second_node):
        for n in range(count):
            fs.copy_files(str(clips[n % 2]), f"clips/2027/{n}.mp4", destination_filesystem=store)
        options = "s3://clips/2027/", "-o", output, "--profile", profile_path, "--address", address
        command = [sys.executable, "-m", "tiltproof", "batch", *options]
        with subprocess.Popen(command, env=environment) as driver:
            try:
                wait_until(lambda: len(rows_of(journal)) >= 4, 120)
                kill_family(second_node)
                wait_until(lambda: len(rows_of(journal)) >= 10, 120)
            finally:
                driver.kill()
        left = count - len(rows_of(journal))
        rerun = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert left > 0 and f"Judged {left} of {count}" in rerun.stdout, rerun.stderr
    rows = rows_of(output)
    expected = [verified(verifier, clip) for clip in clips]
    assert len(rows) == count
    assert {row["source"]: essence(row) for row in rows} == {
        f"s3://clips/2027/{n}.mp4": expected[n % 2] for n in range(count)
    }
