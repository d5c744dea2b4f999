"""The pages in Chromium, with a simulated clip as its camera. TILTPROOF_SCREENSHOTS=DIR keeps pictures."""

import json
import os
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import pytest
from playwright.sync_api import expect, sync_playwright
from servers import EDGES, KNOWN, serving
from studio import lacking, shot

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
FPS = 12
LEAD_S = 4  # of the camera's file, before the holder begins to follow
SPARE_S = 6  # of its last frame: Chromium loops the file, which is a cut, and a busy machine stops late
LONG_MS = 90_000


@pytest.fixture(scope="module")
def service(profiles_folder):
    shutil.which("chromium") or lacking("Chromium")
    with serving("--profiles", profiles_folder, "--workers", 1, key="", known_challenge=True) as running:
        yield running


@pytest.fixture
def camera(tmp_path):
    """Films into a file that Chromium plays from when the page opens the camera."""
    path = tmp_path / "camera.y4m"

    def film(*arguments, duration_s=LEAD_S + KNOWN.duration_s + 1, **settings):
        planned = shot(*arguments, duration_s=duration_s, **settings)
        if follower := planned.script:
            planned = replace(planned, script=lambda time_s: follower(time_s - LEAD_S))
        with path.open("wb") as file:
            file.write(b"YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 C420jpeg\n" % (*planned.camera().size_wh, FPS))
            for index, picture in enumerate(planned.camera().film(FPS)):
                if follower and index < LEAD_S * FPS:
                    picture[:16, :16] = (0, 255, 0)
                frame = b"FRAME\n" + cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420).tobytes()
                file.write(frame)
            file.write(frame * SPARE_S * FPS)
        return ["--use-fake-ui-for-media-stream", f"--use-file-for-fake-video-capture={path}"]

    yield film
    path.unlink(missing_ok=True)


@contextmanager
def browsing(service, url, flags=(), viewport=PHONE):
    with sync_playwright() as playwright:
        flags = [*QUIET, "--use-fake-device-for-media-stream", *flags]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.set_viewport_size(viewport)
        requested, errors = [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert not errors
        assert all(url.startswith((service.url, "data:", "blob:")) for url in requested)


def look(page, name):
    if folder := os.environ.get("TILTPROOF_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def record(page):
    """The file cannot wait for the prompts, so they are fetched early and held until its green mark goes."""
    page.get_by_role("button", name="Open the camera").click()
    page.locator("video").evaluate(
        """async (video) => {
            const until = async (isMet) => {
                while (!isMet()) await new Promise((resolve) => setTimeout(resolve, 20));
            };
            const corner = new OffscreenCanvas(4, 4).getContext("2d", { willReadFrequently: true });
            const isUnmarked = () => {
                corner.drawImage(video, 0, 0);
                const [red, green] = corner.getImageData(0, 0, 1, 1).data;
                return green - red < 150;
            };
            const { send } = XMLHttpRequest.prototype;
            XMLHttpRequest.prototype.send = function (body) {
                XMLHttpRequest.prototype.send = send;
                const answered = this.onloadend;
                this.onloadend = () => until(isUnmarked).then(answered);
                this.send(body);
            };
            await until(() => video.currentTime > 0.5);
            document.getElementById("start").click();
        }"""
    )


def expect_heading(page, text):
    expect(page.get_by_role("heading", name=text)).to_be_focused(timeout=LONG_MS)


def expect_outcome(session, verdict, challenge):
    result = session["sides"]["front"]["result"]
    found = session["verdict"], result["checks"]["challenge"]["status"]
    assert found == (verdict, challenge), json.dumps([result["reasons"], result["checks"]])


@pytest.mark.parametrize(("species", "verdict"), [("genuine", "genuine"), ("copy_without_holo", "attack")])
def test_a_card_that_follows_the_prompts_gets_its_verdict(species, verdict, service, camera):
    session = service.session(return_url="https://bank.example/next")
    with browsing(service, session["link"], camera(species, follows=KNOWN)) as page:
        expect_heading(page, "Show your document")
        look(page, "intro")
        record(page)
        for edge in EDGES:
            page.get_by_text(f"Tip the {edge} edge away").wait_for()
        page.wait_for_timeout(600)
        look(page, "filming")
        page.get_by_text("Now rock it").wait_for()
        look(page, "rocking")
        expect_heading(page, "Thank you")
        look(page, "done")
        expect(page.get_by_role("link", name="Continue")).to_have_attribute(
            "href", "https://bank.example/next"
        )
    expect_outcome(service.read(session), verdict, challenge="pass")


def test_a_genuine_recording_that_ignores_the_prompts_is_not_genuine(service, camera):
    session = service.session(attempts=1)
    with browsing(service, session["link"], camera(duration_s=19)) as page:
        record(page)
        expect_heading(page, "We could not use your videos")
    expect_outcome(service.read(session), "retry", challenge="fail")


def test_a_still_card_gets_advice(service, camera):
    session = service.session()
    with browsing(
        service, session["link"], camera(tilt_deg=0, duration_s=19, upright_phone=False), DESKTOP
    ) as page:
        record(page)
        expect_heading(page, "Please try again")
        expect(page.get_by_text("Tilt the document further")).to_be_visible()
        expect(page.get_by_text("Attempts left: 2")).to_be_visible()
        look(page, "retry")
        page.get_by_role("button", name="Try again").click()
        expect_heading(page, "Show the front")
        look(page, "aiming")
    assert service.read(session)["sides"]["front"]["result"]["verdict"] == "retry"


def test_a_dark_picture_gets_live_advice(service, camera):
    with browsing(service, service.session()["link"], camera(brightness=0.02, duration_s=1)) as page:
        page.get_by_role("button", name="Open the camera").click()
        expect(page.get_by_text("It is too dark")).to_be_visible(timeout=LONG_MS)
        look(page, "dark")


def test_a_refused_camera_gets_a_clear_message_and_costs_no_attempt(service):
    session = service.session()
    with browsing(service, session["link"], ["--use-fake-ui-for-media-stream=deny"]) as page:
        page.get_by_role("button", name="Open the camera").click()
        expect(page.get_by_text("This page may not use the camera")).to_be_visible()
        look(page, "refused")
        page.goto(f"{service.url}/capture#unknown")
        expect_heading(page, "This link has expired")
    assert service.read(session)["sides"]["front"]["attempts"] == []


def test_the_console_reports_on_a_file_and_on_the_camera(service, studio, camera):
    with browsing(service, service.url, camera(follows=KNOWN), DESKTOP) as page:
        verdict = page.frame_locator("#report").get_by_role("heading", level=1)
        expect(page.get_by_role("option", name="specimen")).to_be_attached()
        look(page, "console")
        clip = studio.scene("copy_without_holo").read_bytes()
        page.locator("#file").set_input_files({"name": "<b>x.mp4", "mimeType": "video/mp4", "buffer": clip})
        expect(verdict).to_have_text("Attack", timeout=LONG_MS)
        page.get_by_role("button", name="Use the camera").click()
        record(page.frame_locator("#capture"))
        expect(verdict).to_have_text("Genuine", timeout=LONG_MS)
        look(page, "report")
        page.goto(f"{service.url}/docs")
        expect(page.get_by_text("/v1/verify", exact=True)).to_be_visible(timeout=LONG_MS)
        look(page, "docs")
