// The page: it has the site stored for use offline, starts the translator, and translates what is typed, line by line.

const PAUSE = 250; // milliseconds without typing
const MOST_CHARACTERS = 100_000;

const [source, target, statusLine, install, clear, copy] =
  ["source", "target", "status", "install", "clear", "copy"].map((id) => document.getElementById(id));

let translator; // the worker, once it has loaded the model
let readyMessage = "";
let known = new Map(); // the translations of the text's lines
let isBusy = false;

function say(message, isError = false) {
  statusLine.textContent = message;
  statusLine.classList.toggle("error", isError);
}

// Resolves to whether all the files are stored on this device.
async function store() {
  const workers = navigator.serviceWorker;
  if (!workers) return false;
  const wasStored = Boolean(workers.controller);
  workers.onmessage = ({ data }) => wasStored || say(`Downloading the translator: ${data.percent}% of ${data.megabytes} MB`);
  workers.oncontrollerchange = () => wasStored && takeUpdate();
  const registering = workers.register("offline.js").catch(() => null);
  if (wasStored) {
    registering.then((registration) => registration?.update()).catch(() => {}); // It fails when offline.
    return true;
  }
  const registration = await registering;
  const worker = registration?.installing ?? registration?.waiting ?? registration?.active;
  while (worker && !["activated", "redundant"].includes(worker.state)) {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  return worker?.state === "activated";
}

function takeUpdate() {
  if (source.value) say(readyMessage = "A new version is ready. Reload the page to use it.");
  else location.reload();
}

// Resolves to the worker's answer. It takes one request at a time.
function ask(worker, request) {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.answer));
    worker.onerror = (event) => reject(new Error(event.message || "its script did not load"));
    worker.postMessage(request);
  });
}

// Shows what is known, and translates the first line that is not. The text may change between any two lines.
async function update() {
  if (isBusy) return;
  clear.hidden = !source.value;
  if (!translator) return;
  if (source.value.length > MOST_CHARACTERS) {
    target.value = "";
    return say(`The text has over ${MOST_CHARACTERS.toLocaleString("en")} characters. Translate it in parts.`, true);
  }
  const lines = source.value.normalize().split("\n").map((line) => line.replace(/\s+/g, " ").trim());
  known = new Map(lines.map((line) => [line, /\p{L}/u.test(line) ? known.get(line) : line]));
  const next = lines.findIndex((line) => known.get(line) === undefined);
  if (next !== 0) target.value = lines.slice(0, next < 0 ? undefined : next).map((line) => known.get(line)).join("\n");
  target.setAttribute("aria-busy", next >= 0);
  copy.hidden = next >= 0 || !target.value.trim() || !navigator.clipboard;
  copy.textContent = "Copy";
  if (next < 0) return say(readyMessage);
  isBusy = true;
  try {
    known.set(lines[next], await ask(translator, { text: lines[next] }));
  } catch (error) {
    target.value = "";
    return say(`The translator failed (${error.message}). Reload the page.`, true);
  }
  isBusy = false;
  update();
}

async function start() {
  if (location.protocol === "file:") return say("Open this page from a web server; README.md says how.", true);
  const isStored = await store();
  readyMessage = isStored ? "Ready. This page now works offline." : "Ready. This page will not work offline: " +
    (isSecureContext ? "the browser did not store it." : "that needs an address that begins with https.");
  say("Loading the translator…");
  try {
    const worker = new Worker("translator.js");
    await ask(worker, { load: true });
    translator = worker;
  } catch (error) {
    return say(`The translator did not load (${error.message}). Reload the page, or try a newer browser.`, true);
  }
  update();
}

let typing;
source.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(update, PAUSE);
};
clear.onclick = () => {
  source.value = "";
  source.focus();
  update();
};
copy.onclick = async () => {
  await navigator.clipboard.writeText(target.value);
  copy.textContent = "Copied";
};
addEventListener("beforeinstallprompt", (offer) => {
  offer.preventDefault();
  install.hidden = false;
  install.onclick = () => {
    install.hidden = true;
    navigator.storage.persist(); // or a browser that is short of room may delete the model
    offer.prompt();
  };
});

start();
