import io
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest
from PIL import Image
from servers import KNOWN, postgres, postgres_programs, serving, wait_until
from studio import BACK, lacking

from tiltproof import TiltproofError
from tiltproof.checks.challenge import Challenge
from tiltproof.engine.flaws import ADVICE
from tiltproof.service.store import Store
from tiltproof.service.texts import read_texts


@pytest.fixture(scope="module")
def service(profiles_folder):
    with serving("--profiles", profiles_folder, "--workers", 1, known_challenge=True) as running:
        yield running


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def replicas(request, profiles_folder, tmp_path_factory):
    with ExitStack() as stack, ThreadPoolExecutor() as starters:
        if request.param == "sqlite":
            url = f"sqlite:///{tmp_path_factory.mktemp('shared')}/sessions.db"
        else:
            url = stack.enter_context(postgres()) if postgres_programs() else lacking("PostgreSQL")
        options = ("--profiles", profiles_folder, "--workers", 1, "--database", url)
        yield list(starters.map(lambda _: stack.enter_context(serving(*options)), range(2)))


def attempt(service, session, clip):
    turn = service.as_holder(session, "POST", "/attempts").json()
    return service.as_holder(session, "PUT", f"/attempts/{turn['id']}", clip.read_bytes()).json()


def racing(replicas, session, *request):
    with ThreadPoolExecutor(8) as racers:
        return list(racers.map(lambda n: replicas[n % 2].as_holder(session, *request), range(8)))


def test_a_retry_gets_advice_and_then_a_verdict(service, studio):
    session = service.session()
    progress = attempt(service, session, studio.scene(tilt_deg=0))
    assert (progress["step"], progress["attempts_left"]) == ("film", 2)
    assert "advice_too_little_tilt" in progress["advice"]
    assert service.read(session)["verdict"] is None
    assert attempt(service, session, studio.scene(follows=KNOWN))["step"] == "done"
    read = service.read(session)
    assert (read["status"], read["verdict"]) == ("done", "genuine")
    assert [a["result"]["verdict"] for a in read["sides"]["front"]["attempts"]] == ["retry", "genuine"]
    assert service.client.get(f"/v1/sessions/{session['id']}/front/picture").status_code == 404
    token = session["link"].partition("#")[2]
    assert token not in service.log and token.encode() not in (service.folder / "tiltproof.db").read_bytes()


def test_the_holder_cannot_tell_an_attack_from_a_pass(service, studio):
    back = studio.scene("copy_without_holo", card=BACK, follows=KNOWN)
    told, verdicts = [], []
    for species in ("genuine", "copy_without_holo"):
        session = service.session(back=["back"])
        told.append(
            [attempt(service, session, clip) for clip in (studio.scene(species, follows=KNOWN), back)]
        )
        read = service.read(session)
        verdicts.append([read["verdict"], *(side["verdict"] for side in read["sides"].values())])
    assert told[0] == told[1]
    assert [(progress["step"], progress["side"]) for progress in told[0]] == [
        ("film", "back"),
        ("done", None),
    ]
    assert verdicts == [["unverified", "genuine", "unverified"], ["attack", "attack", "unverified"]]


def test_ignoring_the_prompts_probes_nothing_and_an_attack_stands(service, studio):
    sessions = {species: service.session() for species in ("genuine", "copy_without_holo")}
    told = [attempt(service, session, studio.scene(species)) for species, session in sessions.items()]
    assert told[0] == told[1] and told[0]["advice"] == ["advice_challenge_not_followed"]
    attempt(service, sessions["copy_without_holo"], studio.scene(follows=KNOWN))
    assert service.read(sessions["copy_without_holo"])["verdict"] == "attack"


def test_a_lost_worker_costs_the_holder_no_attempt(service, studio):
    session, clip = service.session(attempts=1), studio.scene(follows=KNOWN).read_bytes()
    request = "PUT", f"/attempts/{service.as_holder(session, 'POST', '/attempts').json()['id']}", clip
    (worker,) = service.workers
    worker.suspend()
    with ThreadPoolExecutor() as sender:
        answer = sender.submit(service.as_holder, session, *request)
        wait_until(lambda: service.as_holder(session, "GET").json()["step"] == "wait")
        time.sleep(0.2)
        worker.kill()
    assert answer.result().status_code == 503
    assert service.as_holder(session, *request).json()["step"] == "done"


def test_one_side_cannot_serve_for_both(service, studio):
    session = service.session(back=["back"])
    told = [attempt(service, session, studio.scene(follows=KNOWN)) for _ in range(2)]
    assert told[1]["advice"] == ["advice_other_document"]
    order = {"front": ["specimen"], "back": ["specimen"]}
    assert service.client.post("/v1/sessions", json=order).status_code == 422


def test_what_is_kept_goes_with_the_session(service, studio):
    session = service.session(keep=True)
    attempt(service, session, studio.scene(follows=KNOWN))
    path = f"/v1/sessions/{session['id']}"
    picture = service.client.get(f"{path}/front/picture").content
    width, height = Image.open(io.BytesIO(picture)).size
    assert width > 400 and 1.3 < width / height < 1.7
    assert "Did it move as the capture page asked?" in service.client.get(f"{path}/front/report").text
    database = service.folder / "tiltproof.db"
    assert picture[:200] in database.read_bytes() and database.stat().st_mode & 0o077 == 0
    service.client.delete(path)
    assert service.client.get(path).status_code == 404
    assert picture[:200] not in database.read_bytes()


def test_links_and_then_sessions_expire(service):
    lapsed, gone, database = service.session(link_ttl_s=1), service.session(), service.folder / "tiltproof.db"
    with sqlite3.connect(database) as stored:
        stored.execute("UPDATE tiltproof_sessions SET expires_at = ? WHERE id = ?", (time.time(), gone["id"]))
    time.sleep(1.1)
    assert service.as_holder(lapsed, "POST", "/attempts").status_code == 410
    assert (service.read(lapsed)["status"], service.read(lapsed)["verdict"]) == ("lapsed", "retry")
    assert service.read(gone)["error"]["code"] == "not_found"
    Store(f"sqlite:///{database}").delete_expired()
    assert gone["id"].encode() not in database.read_bytes()


def test_a_late_recording_or_a_dead_replica_ends_the_attempt(service):
    stored = Store(f"sqlite:///{service.folder}/tiltproof.db").by_id(service.session(attempts=2)["id"])
    late = stored.begin()
    late.deadline -= timedelta(minutes=3)
    with pytest.raises(TiltproofError, match="attempt is over"):
        stored.claim(late.id, timedelta(minutes=1))
    stored.claim(abandoned := stored.begin().id, timedelta(0))
    assert (stored.status, stored.verdict) == ("done", "retry")
    assert not stored.settle(abandoned, None, None)


def test_racing_for_challenges_cannot_pass_the_cap(replicas):
    for _ in range(10):
        session = replicas[0].session()
        answers = racing(replicas, session, "POST", "/attempts")
        assert Counter(answer.status_code for answer in answers) == {201: 3, 410: 5}
        assert len({answer.text for answer in answers if answer.is_success}) == 3
        assert replicas[1].read(session)["verdict"] == "retry"


def test_racing_uploads_give_one_verdict_and_close_the_link(replicas, studio):
    session = replicas[0].session()
    turn = replicas[1].as_holder(session, "POST", "/attempts").json()
    clip = studio.scene(follows=Challenge.model_validate(turn["challenge"])).read_bytes()
    answers = racing(replicas, session, "PUT", f"/attempts/{turn['id']}", clip)
    assert sum(answer.is_success for answer in answers) == 1
    assert sum(replica.gauge('verdicts_total{verdict="genuine"}') for replica in replicas) == 1
    assert replicas[0].read(session)["verdict"] == "genuine"
    for request in (("POST", "/attempts"), ("PUT", f"/attempts/{turn['id']}", clip)):
        assert {answer.status_code for answer in racing(replicas, session, *request)} == {410}


def test_a_database_of_schema_1_opens_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "old.db"
    with sqlite3.connect(path) as database:
        database.executescript(Path(__file__).with_name("schema-1.sql").read_text())
    store = Store(f"sqlite:///{path}")
    session = store.by_token("token")
    assert (session.verdict, session.sides[0].result.checks["challenge"].status) == ("genuine", "pass")
    assert store.file(session.id, "front.jpg") == b"picture"
    with database:
        database.execute("UPDATE tiltproof_schema SET version = 99")
    with pytest.raises(TiltproofError, match="Upgrade"):
        Store(f"sqlite:///{path}")


def test_every_flaw_has_its_advice():
    assert {f"advice_{code}" for code in ADVICE} <= read_texts(None).keys()
