// The sentences of a translation side by side, the most doubtful first, to be corrected and saved to the memory.

import { post } from "./api.js";
import { byId, counted, element, message, sentence as asSentence, tell } from "./elements.js";
import { store, stored } from "./stored.js";
import { showTranslation } from "./words.js";

const ROWS = 20; // at a time; a long text has thousands of sentences

const list = byId("sentences");
const output = byId("output");
const edits = new Map(stored("edits", [])); // They follow their sentence, whatever is typed around it.

let translation = { text: "" };
let sentences = [];
let pair = {};
let showsAll = false;
let most = ROWS;
let canSave = false;
let afterSaving;

const keyOf = ({ source }) => JSON.stringify([pair.source, pair.target, source]);

export function allowSaving(isAllowed) {
  canSave = isAllowed;
  byId("no-memory").hidden = canSave;
}

export function setUpReview(onSaved) {
  afterSaving = onSaved;
  byId("edit").addEventListener("click", () => open(!showsAll));
  byId("doubts").addEventListener("click", () => open(showsAll));
  byId("more").addEventListener("click", () => {
    most += ROWS;
    showRows();
    list.children[most - ROWS].querySelector("textarea").focus();
  });
}

export function showReview(choice, languages) {
  [translation, pair] = [choice, languages];
  const own = choice.sentences ?? [];
  const doubtful = own.filter(({ doubtful }) => doubtful).sort((a, b) => a.confidence - b.confidence);
  const numbers = new Map([...new Set(doubtful.map(keyOf))].map((key, index) => [key, index + 1]));
  sentences = own.map((sentence) => ({ ...sentence, key: keyOf(sentence), number: numbers.get(keyOf(sentence)) }));
  byId("doubts").textContent = numbers.size ? `${numbers.size.toLocaleString("en")} to check` : "";
  showText();
  showRows();
}

function open(all) {
  showsAll = all;
  byId("edit").ariaPressed = String(all);
  showRows();
  list.querySelector("textarea")?.focus();
}

function showText() {
  const edited = sentences.map((sentence) => ({ ...sentence, edit: edits.get(sentence.key) }));
  output.ariaLive = list.contains(document.activeElement) ? "off" : "polite"; // not read out at each keystroke
  showTranslation(translation.text, translation.alignments, edited);
}

function showRows() {
  const distinct = [...new Map(sentences.map((sentence) => [sentence.key, sentence])).values()];
  const wanted = distinct.filter(({ key, number, match }) => showsAll || number || match || edits.has(key));
  wanted.sort((a, b) => (a.number ?? distinct.length + 1) - (b.number ?? distinct.length + 1));
  const { name, selectionStart, selectionEnd } = document.activeElement;
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...wanted.slice(0, most).map(row));
  byId("review").hidden = !wanted.length;
  byId("more").hidden = wanted.length <= most;
  byId("more").textContent = `Show more of the ${counted(wanted.length, "sentence")}`;
  if (!hadFocus) return;
  // Whoever was typing goes on, and whoever has just saved comes to the next doubtful sentence.
  const boxes = [...list.querySelectorAll("textarea")];
  const same = boxes.find((box) => box.name === name);
  (same ?? boxes[0] ?? byId("edit")).focus();
  same?.setSelectionRange(selectionStart, selectionEnd);
}

function row(sentence) {
  const { key, number, source, text, reasons, match } = sentence;
  const languages = pair;
  const box = element("textarea", { name: key, value: edits.get(key) ?? text, lang: pair.target, dir: "auto", rows: 2 });
  box.ariaLabel = `Translation of “${source}”`;
  const state = element("strong", {});
  const problem = element("p", { className: "notice error", role: "alert" });
  const undo = element("button", { onclick: () => (edit((box.value = text)), box.focus()) }, "Undo");
  const save = element("button", { className: "solid", onclick: saveIt }, "Save to the memory");

  function showState() {
    state.textContent = edits.has(key) ? "Edited, not saved" : stateOf(sentence);
    undo.hidden = !edits.has(key);
    save.hidden = !canSave || (sentence.origin === "memory" && !edits.has(key));
  }

  function edit(value) {
    if (value === text) edits.delete(key);
    else edits.set(key, value);
    store("edits", [...edits]);
    showState();
    showText();
  }

  async function saveIt() {
    const saved = box.value;
    try {
      if (!saved.trim()) throw new Error("Write a translation first");
      await post("suggest", { q: source, s: saved, ...languages });
    } catch (error) {
      problem.replaceChildren("Not saved. ", ...message(error.message));
      return problem.scrollIntoView({ block: "nearest" });
    }
    if (edits.get(key) === saved) edits.delete(key);
    store("edits", [...edits]);
    tell("Saved. The next translations will use it.");
    afterSaving();
  }

  box.addEventListener("input", () => edit(box.value));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || save.hidden) return;
    save.focus();
    saveIt();
  });
  showState();
  const original = element("div", {},
    element("p", { className: "state" }, number ? element("b", {}, `${number}`) : "", " ", state),
    element("p", { className: "source", lang: pair.source, dir: "auto", translate: false }, source),
    element("ul", { className: "reasons" }, ...reasons.map((reason) => element("li", {}, asSentence(reason)))),
    match && match.kind !== "exact" ? nearMatch(match) : "",
  );
  const correction = element("div", {}, box, element("div", { className: "actions" }, undo, save), problem);
  return element("li", { className: number ? "doubtful" : "" }, original, correction);
}

function stateOf({ doubtful, confidence, origin, match }) {
  if (origin === "memory" && !doubtful) return `From the memory, ${match?.percentage ?? 100}% match`;
  return `${doubtful ? "Doubtful: confidence" : "Confidence"} ${Math.floor(100 * confidence)}%`;
}

function nearMatch({ percentage, kind, source, target }) {
  return element("div", { className: "match" },
    element("strong", {}, `${percentage}% match in the memory${kind === "adapted" ? ", adapted" : ""}`),
    element("p", { lang: pair.source, dir: "auto", translate: false }, source),
    element("p", { lang: pair.target, dir: "auto", translate: false }, target),
  );
}
