"""The pages in Chromium, with a simulated clip as its camera. TILTPROOF_SCREENSHOTS=DIR keeps pictures."""

import json
import os
import re
import shutil
from base64 import b64encode
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import cv2
import pytest
from playwright.sync_api import expect, sync_playwright
from servers import EDGES, KNOWN, serving
from studio import lacking, shot

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
PROMPTED = r"(?<=Tip the )\w+|rock"
FPS = 12
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def service(profiles_folder):
    shutil.which("chromium") or lacking("Chromium")
    with serving("--profiles", profiles_folder, "--workers", 1, key="", known_challenge=True) as running:
        yield running


def camera(*arguments, duration_s=KNOWN.duration_s + 1, **settings):
    """A script that gives the page this shot as its camera."""
    pictures = shot(*arguments, duration_s=duration_s, **settings).camera().film(FPS)
    jpegs = [b64encode(cv2.imencode(".jpg", picture[..., ::-1])[1]).decode() for picture in pictures]
    return f"({Path(__file__).with_name('clip_camera.js').read_text()})({json.dumps(jpegs)}, {FPS})"


@cache
def following(species):
    return camera(species, follows=KNOWN)


@contextmanager
def browsing(service, url, camera=None, viewport=PHONE):
    """With no camera, the holder refuses it."""
    with sync_playwright() as playwright:
        consent = "--use-fake-ui-for-media-stream" + ("" if camera else "=deny")
        flags = [*QUIET, "--use-fake-device-for-media-stream", consent]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.set_viewport_size(viewport)
        page.set_default_timeout(PATIENCE_MS)
        if camera:
            page.add_init_script(camera)
        requested, errors = [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert not errors
        assert all(url.startswith((service.url, "data:", "blob:")) for url in requested)


def look(page, name, once=""):
    if folder := os.environ.get("TILTPROOF_SCREENSHOTS"):
        expect(page.locator("body")).to_contain_text(once)
        page.screenshot(path=Path(folder, f"{name}.png"))


def record(page):
    page.get_by_role("button", name="Open the camera").click()
    page.get_by_role("button", name="Start").click()


def watch_prompts(page):
    """A list that the page itself keeps, since a prompt can come and go between two looks from outside."""
    return page.locator("#prompt").evaluate_handle(
        """(prompt) => {
            const shown = [];
            const seconds = () => (performance.now() - window.recordingSinceMs) / 1000;
            const entry = (change) => [change.addedNodes[0].data, seconds()];
            const keep = (changes) => shown.push(...changes.map(entry));
            new MutationObserver(keep).observe(prompt, { childList: true });
            return shown;
        }"""
    )


def expect_heading(page, text):
    expect(page.get_by_role("heading", name=text)).to_be_focused()


def expect_outcome(session, verdict, challenge):
    result = session["sides"]["front"]["result"]
    found = session["verdict"], result["checks"]["challenge"]["status"]
    assert found == (verdict, challenge), json.dumps([result["reasons"], result["checks"]])


@pytest.mark.parametrize(("species", "verdict"), [("genuine", "genuine"), ("copy_without_holo", "attack")])
def test_a_card_that_follows_the_prompts_gets_its_verdict(species, verdict, service):
    session = service.session(return_url="https://bank.example/next")
    with browsing(service, session["link"], following(species)) as page:
        expect_heading(page, "Show your document")
        look(page, "intro")
        prompts = watch_prompts(page)
        record(page)
        look(page, "filming", once="Tip the bottom edge away")
        look(page, "rocking", once="Now rock it")
        expect_heading(page, "Thank you")
        asked = [(word, at_s) for text, at_s in prompts.json_value() for word in re.findall(PROMPTED, text)]
        assert [word for word, _ in asked] == [*EDGES, "rock"]
        # A busy machine may show a prompt late, but never early.
        due_s = [*(move.at_s for move in KNOWN.moves), KNOWN.rock_at_s]
        assert all(at_s > due - 0.05 for (_, at_s), due in zip(asked, due_s, strict=True))
        look(page, "done")
        expect(page.get_by_role("link", name="Continue")).to_have_attribute(
            "href", "https://bank.example/next"
        )
    expect_outcome(service.read(session), verdict, challenge="pass")


def test_a_genuine_recording_that_ignores_the_prompts_is_not_genuine(service):
    session = service.session(attempts=1)
    with browsing(service, session["link"], camera()) as page:
        record(page)
        expect_heading(page, "We could not use your videos")
    expect_outcome(service.read(session), "retry", challenge="fail")


def test_a_still_card_gets_advice(service):
    session = service.session()
    with browsing(service, session["link"], camera(tilt_deg=0, upright_phone=False), DESKTOP) as page:
        record(page)
        expect_heading(page, "Please try again")
        expect(page.get_by_text("Tilt the document further")).to_be_visible()
        expect(page.get_by_text("Attempts left: 2")).to_be_visible()
        look(page, "retry")
        page.get_by_role("button", name="Try again").click()
        expect_heading(page, "Show the front")
        look(page, "aiming")
    assert service.read(session)["sides"]["front"]["result"]["verdict"] == "retry"


def test_a_dark_picture_gets_live_advice(service):
    with browsing(service, service.session()["link"], camera(brightness=0.02, duration_s=1)) as page:
        page.get_by_role("button", name="Open the camera").click()
        expect(page.get_by_text("It is too dark")).to_be_visible()
        look(page, "dark")


def test_a_refused_camera_gets_a_clear_message_and_costs_no_attempt(service):
    session = service.session()
    with browsing(service, session["link"]) as page:
        page.get_by_role("button", name="Open the camera").click()
        expect(page.get_by_text("This page may not use the camera")).to_be_visible()
        look(page, "refused")
        page.goto(f"{service.url}/capture#unknown")
        expect_heading(page, "This link has expired")
    assert service.read(session)["sides"]["front"]["attempts"] == []


def test_the_console_reports_on_a_file_and_on_the_camera(service, studio):
    with browsing(service, service.url, following("genuine"), DESKTOP) as page:
        verdict = page.frame_locator("#report").get_by_role("heading", level=1)
        expect(page.get_by_role("option", name="specimen")).to_be_attached()
        look(page, "console")
        clip = studio.scene("copy_without_holo").read_bytes()
        page.locator("#file").set_input_files({"name": "<b>x.mp4", "mimeType": "video/mp4", "buffer": clip})
        expect(verdict).to_have_text("Attack")
        page.get_by_role("button", name="Use the camera").click()
        record(page.frame_locator("#capture"))
        expect(verdict).to_have_text("Genuine")
        look(page, "report")
        page.goto(f"{service.url}/docs")
        expect(page.get_by_text("/v1/verify", exact=True)).to_be_visible()
        look(page, "docs")
