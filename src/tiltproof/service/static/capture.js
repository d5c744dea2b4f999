// The holder's way through a capture session. The service decides each next step.

import { liveAdvice } from "./advice.js";
import { call, pause } from "./api.js";
import { Camera, problemOf } from "./camera.js";

const MIRRORED = { left: "right", right: "left" };
const RESEND_FOR_S = 150;

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => [element.id, element]));
const camera = new Camera(page.video);
const texts = JSON.parse(page.texts.textContent);
const ask = (method, path, options) => call(method, `v1/capture${path}`, { bearer: location.hash.slice(1), ...options });
const clicked = (button) => new Promise((resolve) => (button.onclick = () => resolve(button)));
const now = () => performance.now() / 1000;

// Shows a screen of text. With an action, it resolves once the holder has pressed its button.
function notice(heading, { detail = "", points = [], action, onwards, isBusy = false } = {}) {
  page.camera.hidden = true;
  page.notice.hidden = false;
  page.heading.textContent = texts[heading];
  page.detail.textContent = detail;
  page.points.replaceChildren(
    ...points.map((name) => Object.assign(document.createElement("li"), { textContent: texts[name] })),
  );
  page.sent.hidden = !isBusy;
  page.sent.removeAttribute("value");
  page.action.hidden = !action;
  page.action.textContent = texts[action] ?? "";
  page.onwards.hidden = !onwards;
  if (onwards) page.onwards.href = onwards;
  page.heading.focus();
  return clicked(page.action);
}

// A screen reader speaks each change, so the same words are not set twice.
function prompt(name) {
  if (page.prompt.textContent !== texts[name]) page.prompt.textContent = texts[name];
}

async function setTorch(isOn) {
  await camera.setTorch(isOn).catch(() => (isOn = false));
  page.torch.setAttribute("aria-pressed", isOn);
}

async function openCamera() {
  for (;;) {
    try {
      await camera.open();
      break;
    } catch (error) {
      await notice("problem", { detail: texts[problemOf(error)], action: "again" });
    }
  }
  page.notice.hidden = true;
  page.camera.hidden = false;
  page.camera.classList.toggle("mirrored", camera.facesHolder);
  page.switch.hidden = (await camera.devices()).length < 2;
  page.torch.hidden = !camera.hasTorch;
  if (camera.hasTorch) await setTorch(true); // a hologram flashes best under a point of light
}

function showRecording(isRecording) {
  page.camera.classList.toggle("recording", isRecording);
  page.side.focus(); // before the button that has it is hidden
  page.controls.hidden = isRecording;
  page.filming.hidden = !isRecording;
  delete page.frame.dataset.edge;
}

// Resolves once the holder has pressed Start, with the camera running.
async function aim(side) {
  page.side.textContent = texts[`side_${side}`];
  showRecording(false);
  for (;;) {
    await openCamera();
    page.side.focus();
    prompt("live_fine");
    const adviser = setInterval(() => prompt(liveAdvice(page.video)), 1000);
    const pressed = await Promise.race([clicked(page.start), clicked(page.switch)]);
    clearInterval(adviser);
    if (pressed === page.switch) await camera.chooseNext();
    else if (camera.isLive) return;
  }
}

async function film({ moves, rock_at_s, duration_s }) {
  const stop = camera.record();
  const started = now();
  const ticker = setInterval(() => (page.elapsed.value = (now() - started) / duration_s), 200);
  for (const { edge, at_s } of moves) {
    await pause(started + at_s - now());
    const shown = (camera.facesHolder && MIRRORED[edge]) || edge;
    page.frame.dataset.edge = shown;
    prompt(`move_${shown}`);
    navigator.vibrate?.(40);
  }
  await pause(started + rock_at_s - now());
  page.frame.dataset.edge = "all";
  prompt("move_all");
  await pause(started + duration_s - now());
  clearInterval(ticker);
  return stop();
}

async function send(id, body) {
  const onProgress = (share) => (share < 1 ? (page.sent.value = share) : notice("checking", { isBusy: true }));
  for (const until = now() + RESEND_FOR_S; ; ) {
    notice("sending", { isBusy: true });
    try {
      return await ask("PUT", `/attempts/${id}`, { body, onProgress });
    } catch (error) {
      if (![0, 408, 429, 502, 503, 504].includes(error.status) || now() > until) throw error;
      await pause(error.retryAfter * (1 + Math.random()));
    }
  }
}

async function attempt({ side, advice, attempts_left }) {
  if (advice.length) {
    const detail = texts.attempts_left.replace("{count}", attempts_left);
    // An attempt left under way by a reload is given up only by asking for another.
    if (attempts_left) await notice("retry", { detail, points: advice, action: "again" });
    else await ask("POST", "/attempts");
  } else if (side === "front") {
    await notice("title", { detail: texts.intro, points: ["tip_light", "tip_hold", "tip_tilt"], action: "open_camera" });
  }
  // A phone left untouched would lock its screen midway. Not every browser has the lock, or grants it.
  const awake = await navigator.wakeLock?.request().catch(() => null);
  try {
    await aim(side);
    showRecording(true);
    page.elapsed.value = 0;
    prompt("move_ready");
    const { id, challenge } = await ask("POST", "/attempts");
    const video = await film(challenge);
    camera.close();
    await send(id, video);
  } finally {
    camera.close();
    awake?.release();
  }
}

async function run() {
  for (;;) {
    let progress;
    try {
      progress = await ask("GET", "");
      if (progress.step === "film") {
        await attempt(progress);
      } else if (progress.step === "wait") {
        notice("checking", { isBusy: true });
        await pause(2);
      } else {
        return notice(progress.step, { detail: texts[`${progress.step}_detail`], onwards: progress.return_url });
      }
    } catch (error) {
      if (error.status === 413) return notice("too_large", { detail: texts.too_large_detail });
      const isOver = [401, 409, 410].includes(error.status);
      if (isOver && !progress) return notice("lapsed", { detail: texts.lapsed_detail });
      if (error instanceof DOMException) await notice("problem", { detail: texts[problemOf(error)], action: "again" });
      else if (!isOver) await notice("offline", { detail: texts.offline_detail, action: "again" });
    }
  }
}

Object.assign(document.documentElement, { lang: texts.language, dir: texts.direction });
document.title = texts.title;
for (const element of document.querySelectorAll("[data-text]")) element.textContent = texts[element.dataset.text];
for (const element of document.querySelectorAll("[data-label]")) element.ariaLabel = texts[element.dataset.label];
page.torch.onclick = () => setTorch(page.torch.getAttribute("aria-pressed") !== "true");
page.video.onresize = () => page.frame.style.setProperty("--aspect", page.video.videoWidth / page.video.videoHeight);
addEventListener("hashchange", () => location.reload());
run();
