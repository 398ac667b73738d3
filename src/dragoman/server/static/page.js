// Translates as the user types.

import { call, translateText } from "./api.js";
import { setUpDocuments } from "./documents.js";
import { byId, element, sentence, warningItems } from "./elements.js";
import { glossary, showGlossaryFor } from "./glossary.js";
import { chosen, setUpLanguages, showDetected } from "./languages.js";
import { showSource, showTranslation } from "./words.js";

const ALTERNATIVES = 3;
const SHORT = 200; // characters. A longer text gets smaller type, and no alternatives, which would be hard to compare.

const input = byId("input");
const output = byId("output");

let settings;
let timer;
let latest = new AbortController();

const wishes = () => ({ ...chosen(), glossary: glossary() });

// Every change disowns the request in flight at once, so that no late answer can be shown.
function changed(pause = 0) {
  latest.abort();
  latest = new AbortController();
  clearTimeout(timer);
  const length = [...input.value].length;
  showSource(input.value);
  showCount(length);
  if (!input.value.trim()) {
    show();
  } else if (length > settings.charLimit) {
    show({}, "This is too long for the box; save it as a file, and drop that here");
  } else {
    output.ariaBusy = "true";
    timer = setTimeout(translate, pause, latest.signal);
  }
}

async function translate(signal) {
  const alternatives = input.value.length <= SHORT ? ALTERNATIVES : 0;
  try {
    const answer = await translateText({ q: input.value, ...wishes(), alternatives, alignments: true }, signal);
    if (!signal.aborted) show(answer);
  } catch (error) {
    if (signal.aborted) return;
    show({}, error.message);
    if (error.retryAfter) timer = setTimeout(translate, 1000 * error.retryAfter, signal);
  }
}

function show({ translatedText = "", alignments, alternatives = [], warnings, detectedLanguage } = {}, error = "") {
  const all = [{ text: translatedText, alignments }, ...alternatives.map((text) => ({ text }))];
  showChoice(all[0], all);
  showDetected(detectedLanguage?.language);
  byId("warnings").replaceChildren(...warningItems(warnings));
  byId("error").textContent = error && sentence(error);
  byId("copy").disabled = !translatedText;
  output.ariaBusy = "false";
}

function showChoice(choice, all) {
  showTranslation(choice.text, choice.alignments);
  const offer = (other) => {
    const onclick = () => {
      if (output.ariaBusy === "true") return;
      showChoice(other, all);
      output.focus();
    };
    return element("li", {}, element("button", { dir: "auto", onclick }, other.text));
  };
  byId("alternatives").replaceChildren(...all.filter((other) => other !== choice).map(offer));
  byId("others").hidden = all.length < 2;
}

function showCount(length) {
  const count = byId("count");
  const limit = length > settings.charLimit / 2 ? ` of ${settings.charLimit.toLocaleString("en")}` : "";
  count.textContent = length ? `${length.toLocaleString("en")}${limit} character${length > 1 ? "s" : ""}` : "";
  count.classList.toggle("over", length > settings.charLimit);
  byId("clear").disabled = !length;
  byId("desk").classList.toggle("long", length > SHORT);
}

async function copy() {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(output.textContent);
  } else {
    // Browsers keep their clipboard interface from a page that another machine serves without HTTPS.
    getSelection().selectAllChildren(output);
    document.execCommand("copy");
  }
  const label = byId("copy").lastElementChild;
  label.textContent = "Copied";
  setTimeout(() => (label.textContent = "Copy"), 1500);
}

function languagesChanged() {
  showGlossaryFor(chosen().target);
  changed();
}

async function start() {
  let languages;
  [settings, languages] = await Promise.all([call("frontend/settings"), call("languages")]);
  setUpLanguages(languages, settings.language, {
    onChange: languagesChanged,
    onSwap() {
      // While a translation is on its way, the one that is shown belongs to an older text.
      if (output.ariaBusy !== "true") input.value = output.textContent || input.value;
      show();
      languagesChanged();
    },
  });
  setUpDocuments(settings.supportedFilesFormat, wishes);
  for (const box of [input, byId("glossary")]) box.addEventListener("input", () => changed(settings.frontendTimeout));
  byId("copy").addEventListener("click", copy);
  byId("clear").addEventListener("click", () => {
    input.value = "";
    input.focus();
    changed();
  });
  byId("key-form").hidden = !settings.keyRequired;
  byId("key-form").addEventListener("submit", (event) => {
    event.preventDefault();
    input.focus();
    changed();
  });
  languagesChanged();
}

start().catch((error) => (byId("error").textContent = sentence(error.message)));
