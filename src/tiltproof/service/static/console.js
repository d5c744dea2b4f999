// The console: a file or the camera in, the analyst's report out.

import { call, pause } from "./api.js";

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => [element.id, element]));
const ask = (method, path, options) => call(method, `v1/${path}`, { bearer: page.key.value.trim(), ...options });
const tell = (text) => (page.status.textContent = text);
let latest = 0;

// Runs a task that may give a report. A later task takes over the page.
async function showing(task) {
  const own = ++latest;
  page.report.hidden = page.capture.hidden = true;
  page.capture.src = "about:blank";
  tell("");
  try {
    const report = await task(() => own === latest);
    if (own !== latest || !report) return;
    tell("The report is below.");
    page.capture.hidden = true;
    const frame = Object.assign(page.report.cloneNode(), { srcdoc: report, hidden: false });
    page.report.replaceWith(frame); // a reused frame would add each report to the browser's history
    (page.report = frame).scrollIntoView();
  } catch (error) {
    if (error.status === 401) page.keyField.hidden = false;
    if (own === latest) tell(error.status === 401 ? "Enter the service's API key." : error.message);
  }
}

async function listProfiles() {
  const names = (await ask("GET", "profiles")).map((profile) => profile.name);
  page.profile.replaceChildren(page.profile.options[0], ...names.map((name) => new Option(name, name)));
  if (!names.length) tell("The service has no profile, so nothing can be genuine. Start it with --profiles.");
}

function judge(file) {
  const body = new FormData();
  body.append("file", file);
  body.append("profile", page.profile.value);
  const onProgress = (share) => tell(share < 1 ? `Sending: ${Math.round(100 * share)}%` : `Judging ${file.name}`);
  return ask("POST", "report", { body, onProgress });
}

async function film(isWanted) {
  const front = page.profile.value ? [page.profile.value] : null;
  let session = await ask("POST", "sessions", { json: { front, keep: true, result_ttl_s: 600 } });
  const path = `sessions/${session.id}`;
  Object.assign(page.capture, { src: `capture${new URL(session.link).hash}`, hidden: false }).scrollIntoView();
  try {
    while (session.status === "open" && isWanted()) {
      await pause(1);
      session = await ask("GET", path);
    }
    return session.sides.front.result && (await ask("GET", `${path}/front/report`));
  } finally {
    await ask("DELETE", path);
  }
}

page.key.onchange = () => showing(listProfiles);
page.choose.onclick = () => page.file.click();
page.film.onclick = () => showing(film);
page.file.onchange = () => {
  const [file] = page.file.files;
  page.file.value = "";
  if (file) showing(() => judge(file));
};
document.ondragover = (event) => {
  event.preventDefault();
  page.drop.classList.add("over");
};
document.ondragleave = () => page.drop.classList.remove("over");
document.ondrop = (event) => {
  event.preventDefault();
  page.drop.classList.remove("over");
  const [file] = event.dataTransfer.files;
  if (file) showing(() => judge(file));
};
showing(listProfiles);
