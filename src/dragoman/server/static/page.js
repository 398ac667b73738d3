// Translates as the user types.

import { call, post } from "./api.js";
import "./copy.js";
import { setUpDocuments, showFormats } from "./documents.js";
import { byId, message } from "./elements.js";
import { formality, setUpFormality, showFormalityIf } from "./formality.js";
import { glossary, showGlossaryFor } from "./glossary.js";
import { setUpKey, showKeyField } from "./key.js";
import * as languages from "./languages.js";
import { showResult } from "./result.js";
import { allowSaving, setUpReview } from "./review.js";
import { setUpSaved, showSaved } from "./saved.js";
import { store, stored } from "./stored.js";
import { showSource } from "./words.js";

const ALTERNATIVES = 3;
const SHORT = 200; // characters. A longer text gets smaller type, and no alternatives, which would be hard to compare.
const WATCH_PAUSE = 1500; // milliseconds

const input = byId("input");
const output = byId("output");

let settings;
let described; // all that the server last said of itself
let shownProblem = "";
let timer;
let latest = new AbortController();

const wishes = () => ({ ...languages.chosen(), glossary: glossary(), formality: formality() });

// Every change disowns the request in flight at once, so that no late answer can be shown.
function changed(pause = 0) {
  latest.abort();
  latest = new AbortController();
  const length = [...input.value].length;
  const problem = languages.problemWithPair(languages.chosen());
  store("text", input.value);
  showGlossaryFor(languages.chosen().target);
  showFormalityIf(settings.formalityTargets.includes(languages.chosen().target));
  showSource(input.value);
  showCount(length);
  if (problem) {
    fail({ message: problem });
  } else if (!input.value.trim()) {
    show();
  } else if (length > settings.charLimit) {
    fail({ message: "This is too long for the box; save it as a file, and drop that here" });
  } else {
    output.ariaBusy = "true";
    byId("copy").disabled = false;
    after(pause, translate);
  }
}

function after(pause, step, ...more) {
  const { signal } = latest;
  clearTimeout(timer);
  timer = setTimeout(() => signal.aborted || step(signal, ...more), pause);
}

async function translate(signal) {
  const alternatives = input.value.length <= SHORT ? ALTERNATIVES : 0;
  const asked = { q: input.value, ...wishes(), alternatives, alignments: true, confidence: true };
  try {
    const answer = await post("translate", asked, signal);
    if (signal.aborted) return;
    const problem = languages.problemWithDetected(answer.detectedLanguage, asked.target);
    if (problem) fail({ message: problem });
    else show(answer, asked);
    languages.showDetected(answer.detectedLanguage);
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

function show(answer, asked, problem = "") {
  showResult(answer, asked);
  languages.showDetected(null);
  showProblem(problem);
}

function showProblem(problem) {
  // A screen reader would read it out again at each keystroke.
  if (problem !== shownProblem) byId("error").replaceChildren(...(problem ? message(problem) : []));
  shownProblem = problem;
}

function fail(error) {
  const said = languages.problemInRefusal(error.message) || error.message;
  show({}, {}, error.isAway ? `${said} This page will go on when it is back` : said);
  if (error.retryAfter) after(1000 * error.retryAfter, translate);
  else after(WATCH_PAUSE, watch, error.isAway);
}

// Most problems are cured by starting the server again, perhaps with other models or another key.
async function watch(signal, wasAway) {
  const isThere = await connect().then(() => true, () => false);
  if (signal.aborted) return;
  if (isThere && wasAway) changed();
  else after(WATCH_PAUSE, watch, !isThere);
}

async function connect() {
  const answers = await Promise.all([call("frontend/settings"), call("languages")]);
  if (described === JSON.stringify(answers)) return;
  described = JSON.stringify(answers);
  [settings] = answers;
  languages.showLanguages(answers[1], settings.language);
  showFormats(settings);
  showKeyField(settings.keyRequired);
  allowSaving(settings.suggestions);
  byId("saved").hidden = !settings.suggestions;
  changed();
}

function showCount(length) {
  const count = byId("count");
  const limit = length > settings.charLimit / 2 ? ` of ${settings.charLimit.toLocaleString("en")}` : "";
  count.textContent = length ? `${length.toLocaleString("en")}${limit} character${length > 1 ? "s" : ""}` : "";
  count.classList.toggle("over", length > settings.charLimit);
  byId("clear").disabled = !length;
  byId("desk").classList.toggle("long", length > SHORT);
}

function swapTexts() {
  // While a translation is on its way, the one that is shown belongs to an older text.
  const isWanted = output.ariaBusy !== "true" && !languages.problemWithPair(languages.chosen());
  if (isWanted) input.value = output.textContent || input.value;
  show();
  memoryOrPairChanged();
}

function memoryOrPairChanged() {
  changed();
  showSaved();
}

function startAfresh() {
  input.focus();
  changed();
}

async function start() {
  try {
    await connect();
  } catch (error) {
    showProblem(error.message);
    return setTimeout(start, WATCH_PAUSE);
  }
  languages.setUpLanguages({ onChange: memoryOrPairChanged, onSwap: swapTexts });
  setUpDocuments(wishes, memoryOrPairChanged);
  setUpFormality(() => changed());
  setUpKey({ onAccepted: startAfresh, onRefused: fail });
  setUpReview(memoryOrPairChanged);
  setUpSaved(memoryOrPairChanged);
  for (const box of [input, byId("glossary")]) box.addEventListener("input", () => changed(settings.frontendTimeout));
  byId("clear").addEventListener("click", () => {
    input.value = "";
    startAfresh();
  });
  // The user may come back from starting the server again, and no request need have failed meanwhile.
  addEventListener("focus", () => connect().catch(() => {}));
}

input.value ||= stored("text", "");
start();
