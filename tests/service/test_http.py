import json
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from servers import KEY, serving
from studio import OTHER, run

HOSTILE_NAME = "../<img src=x onerror=alert(1)> Erika Mustermann.mp4"


@pytest.fixture(scope="module")
def service(profiles_folder):
    with serving("--profiles", profiles_folder, "--max-upload-mb", 5) as running:
        yield running


def code(response):
    return response.status_code, response.json()["error"]["code"]


def test_the_result_is_the_command_lines(service, studio, profiles_folder):
    clip = studio.scene()
    printed = json.loads(
        run("verify", clip.name, "--json", "--profile", profiles_folder, cwd=clip.parent).stdout
    )
    served = service.verify(clip).json()
    assert served["verdict"] == "genuine"
    assert served | {"timings_ms": 0} == printed | {"timings_ms": 0}


def test_profiles_are_listed_and_may_be_chosen(service, studio):
    assert [p["name"] for p in service.client.get("/v1/profiles").json()] == ["back", "other", "specimen"]
    clip = studio.scene(card=OTHER)
    assert service.verify(clip, profile="specimen").json()["verdict"] == "attack"
    assert service.verify(clip, profile=["specimen", "other"]).json()["profile"] == "other"


def test_a_profiles_name_is_never_a_path(service, studio, profile_path):
    for name in (profile_path, profile_path.with_suffix(""), "../types0/specimen"):
        assert code(service.verify(studio.scene(), profile=str(name))) == (422, "unknown_profile")


def test_a_files_name_stays_text_and_out_of_the_log(service, studio):
    page = service.verify(studio.scene(), "/v1/report", name=HOSTILE_NAME).text
    assert "&lt;img src=x" in page and "<img src=x" not in page
    assert "POST /v1/report 200" in service.log
    assert "Erika" not in service.log and KEY not in service.log
    assert not any((service.folder / "tmp").iterdir())


def test_bad_uploads_get_clear_errors(service):
    assert code(service.verify(Path(__file__))) == (422, "unreadable")
    assert code(service.client.post("/v1/verify", data={"profile": "other"})) == (422, "usage")
    assert code(service.verify(Path(__file__), profiles="other")) == (422, "usage")


def test_a_capture_sent_as_no_file_is_told_how_to_be_sent(service):
    as_body = {"content": bytes(5000), "headers": {"Content-Type": "application/x-www-form-urlencoded"}}
    as_name = {"files": {"file": (None, "clip.mp4")}}
    for request in (as_body, as_name):  # curl's --data-binary, and its -F without the @
        answer = service.client.post("/v1/verify", **request)
        assert code(answer) == (422, "usage") and "-F file=@" in answer.text


def test_an_upload_is_limited_while_it_streams(service):
    assert code(service.client.post("/v1/verify", files={"file": bytes(6 * 10**6)})) == (413, "too_large")
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    unannounced = iter([head, *[bytes(10**6)] * 6])
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert code(service.client.post("/v1/verify", content=unannounced, headers=headers)) == (413, "too_large")


def test_all_but_the_probes_and_pages_need_the_key(service):
    paths = service.client.get("/openapi.json").json()["paths"]
    for path, methods in paths.items():
        url = re.sub(r"\{\w+\}", "0" * 32, path.replace("{side}", "front"))
        for method in methods:
            status = service.client.request(
                method, url, headers={"Authorization": "Bearer wrong"}
            ).status_code
            expected = 200 if path in ("/healthz", "/readyz") else 410 if "capture" in path else 401
            assert status == expected, path


def test_metrics_count_verdicts(service, studio):
    service.verify(studio.scene("copy_without_holo"))
    assert service.gauge('verdicts_total{verdict="attack"}') >= 1
    assert service.gauge("workers_ready") == 2


def test_schemathesis_finds_no_server_error(service, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"]
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = ["-H", f"Authorization: Bearer {KEY}", "--checks", checks, "-n", "25", "--seed", "1"]
    finished = subprocess.run([*command, *options], capture_output=True, text=True, cwd=tmp_path)
    assert finished.returncode == 0, finished.stdout
    assert " 500 " not in service.log.replace(" 500 ms", "")


def test_a_keyless_service_answers_only_this_machines_own_pages():
    with serving("--workers", 1, key="") as keyless:
        assert keyless.client.post("/v1/sessions", headers={"Origin": keyless.url}).status_code == 201
        for headers in (
            {"Host": "bank.example"},
            {"Host": "127.0.0.1.example"},
            {"Origin": "https://bank.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site"},
            {"X-Forwarded-For": "192.0.2.1"},
        ):
            assert code(keyless.client.post("/v1/sessions", headers=headers)) == (403, "forbidden")
    with pytest.raises(httpx.ConnectError):
        httpx.get(keyless.url, trust_env=False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a key"),
        (["--public-url", "https://id.example"], "needs a key"),
        (["--profiles", "."], "holds no file"),
        (["--database", "mysql://x"], "give sqlite"),
        (["--texts", "texts.json"], "'titel'"),
    ],
)
def test_unsafe_or_wrong_settings_are_refused(options, cause, tmp_path):
    (tmp_path / "texts.json").write_text('{"titel": "Ausweis"}', encoding="utf-8-sig")
    finished = run("serve", *options, cwd=tmp_path)
    assert finished.returncode == 2 and cause in finished.stderr
