// Translates as the user types.

import { call, post } from "./api.js";
import "./copy.js";
import { setUpDocuments, showFormats } from "./documents.js";
import { byId, message } from "./elements.js";
import { formality, setUpFormality, showFormalityIf } from "./formality.js";
import { glossary, showGlossaryFor, showUse } from "./glossary.js";
import { setUpKey, showKeyField } from "./key.js";
import * as languages from "./languages.js";
import { knowModels, model, offerModelFor, setUpModels, showModelsFor } from "./models.js";
import { resultOf, showResult, takeDownResult } from "./result.js";
import { allowSaving, setUpReview } from "./review.js";
import { setUpSaved, showSaved } from "./saved.js";
import { store, stored } from "./stored.js";
import { replaceText, showUndo } from "./undo.js";
import { showSource } from "./words.js";

const SHORT = 200; // characters. A longer text gets smaller type.
const SLOW = 4000; // milliseconds, after which the page says that it is still waiting
const WATCH_PAUSE = 1500; // milliseconds

const input = byId("input");
const output = byId("output");

let settings;
let described; // all that the server last said of itself
let shownProblem = "";
let timer;
let latest = new AbortController();

const wishes = () => ({ ...languages.chosen(), glossary: glossary(), formality: formality(), model: model() });

// Every change disowns the request in flight at once, so that no late answer can be shown.
function changed(pause = 0) {
  latest.abort();
  latest = new AbortController();
  const length = [...input.value].length;
  const problem = languages.problemWithPair(languages.chosen());
  store("text", input.value);
  showGlossaryFor(languages.chosen().target);
  showFormalityIf(settings.formalityTargets.includes(languages.chosen().target));
  showModelsFor(languages.chosen());
  showSource(input.value);
  showUndo();
  showCount(length);
  if (problem) {
    fail(problem);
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
  const asked = { q: input.value, ...wishes(), alignments: true, confidence: true };
  after(SLOW, showWaiting);
  try {
    const answer = await post("translate", asked, signal);
    const problem = languages.problemWithDetected(answer.detectedLanguage, asked.target);
    const result = problem || signal.aborted ? null : await resultOf(answer, asked, signal);
    if (signal.aborted) return;
    if (problem) fail(problem);
    else show(result);
    languages.showDetected(answer.detectedLanguage);
    if (answer.detectedLanguage) showSaved();
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

function showWaiting() {
  takeDownResult();
  byId("waiting").textContent = "The server has not answered yet. A long text takes a while; if this one is short, the server may be stuck.";
}

function show(result = null, problem = "", missing = null) {
  clearTimeout(timer);
  byId("waiting").textContent = "";
  showResult(result);
  showRemarks(result);
  languages.showDetected(null);
  showProblem(problem);
  offerModelFor(missing);
}

async function showRemarks(result) {
  const { asked, pair, signal, answer } = result ?? {};
  const remarks = result && (await post("page/remarks", { ...asked, ...pair }, signal).catch(() => null));
  if (signal?.aborted) return;
  showUse(remarks?.terms, answer?.sentences);
  languages.showMistaken(answer?.detectedLanguage ? null : remarks?.looksLike);
}

function showProblem(problem) {
  // A screen reader would read it out again at each keystroke.
  if (problem !== shownProblem) byId("error").replaceChildren(...(problem ? message(problem) : []));
  shownProblem = problem;
}

function fail(error) {
  const { message: said, missing } = languages.problemInRefusal(error) ?? error;
  show(null, error.isAway ? `${said} This page will go on when it is back` : said, missing);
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

// Until it has the key, the page does without what the key guards.
function withoutKey(error) {
  if (error.isAway) throw error;
  return { choices: {}, installable: null };
}

const reconnect = () => connect().catch(() => {});

async function connect() {
  const answers = await Promise.all([call("frontend/settings"), call("languages"), post("page/models", {}).catch(withoutKey)]);
  if (described === JSON.stringify(answers)) return;
  described = JSON.stringify(answers);
  [settings] = answers;
  languages.showLanguages(answers[1], answers[2].installable, settings.language);
  knowModels(answers[2].choices);
  showFormats(settings);
  showKeyField(settings.keyRequired);
  allowSaving(settings.suggestions);
  byId("saved").hidden = !settings.suggestions;
  memoryOrPairChanged();
}

function showCount(length) {
  const count = byId("count");
  const limit = length > settings.charLimit / 2 ? ` of ${settings.charLimit.toLocaleString("en")}` : "";
  count.textContent = length ? `${length.toLocaleString("en")}${limit} character${length > 1 ? "s" : ""}` : "";
  count.classList.toggle("over", length > settings.charLimit);
  byId("clear").disabled = !length;
  byId("desk").classList.toggle("long", length > SHORT);
}

function swapTexts(before) {
  // While a translation is on its way, the one that is shown belongs to an older text.
  const isWanted = output.ariaBusy !== "true" && !languages.problemWithPair(languages.chosen());
  replaceText((isWanted && output.textContent) || input.value, "swap", () => languages.pick(before));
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
  setUpModels({ onChange: () => changed(), onInstalled: reconnect });
  setUpKey({ onAccepted: () => (startAfresh(), reconnect()), onRefused: fail });
  setUpReview(memoryOrPairChanged);
  setUpSaved(memoryOrPairChanged);
  for (const box of [input, byId("glossary")]) box.addEventListener("input", () => changed(settings.frontendTimeout));
  byId("clear").addEventListener("click", () => {
    replaceText("", "clear", () => changed());
    startAfresh();
  });
  // The user may come back from starting the server again, and no request need have failed meanwhile.
  addEventListener("focus", reconnect);
}

input.value ||= stored("text", "");
start();
