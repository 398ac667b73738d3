// Shows a translation, lights up the source of whichever word is pointed at, and says which sentence is `picked`.

import { byId, element } from "./elements.js";

const AROUND = 30; // characters of the source that are shown on either side of a word that is out of sight

const mirror = byId("mirror");
const output = byId("output");
const peek = byId("peek");

let source = []; // by code point, as the server counts
let origins = new Map(); // from each word's element to its ranges in the source
let lit = null;
let spans = []; // one for each sentence
let current = null; // the index of the sentence whose alternatives are offered

export function markSentence(at) {
  output.querySelector(".current")?.classList.remove("current");
  spans[(current = at)]?.classList.add("current");
}

export function showSource(text) {
  light(null);
  origins = new Map(); // They belong to the text as it was.
  source = [...text];
  mirror.textContent = text;
}

// A sentence may have an `edit`, which stands in its place, and a `number` if it is doubtful.
export function showTranslation(text, alignments = [], sentences = []) {
  light(null);
  origins = new Map();
  const characters = [...text];
  const words = new Map();
  for (const link of alignments) {
    const [start] = link.target;
    if (!words.has(start)) words.set(start, { range: link.target, sources: [] });
    words.get(start).sources.push(link.source);
  }
  const wrap = (letters, { sources }) => {
    const word = element("span", {}, letters);
    origins.set(word, sources.map((range) => ({ range })));
    return word;
  };
  const withWords = (start, end) => {
    const inside = characters.slice(start, end).flatMap((_, offset) => words.get(start + offset) ?? []);
    return marked(characters, inside.filter(({ range }) => range[1] <= end), wrap, start, end);
  };
  const fragment = document.createDocumentFragment();
  let done = 0;
  spans = sentences.map(({ range: [start, end], edit, number, isChosen }) => {
    if (start < done) return null;
    const sentence = element("span", { className: "sentence" }, edit ?? withWords(start, end));
    if (edit !== undefined) sentence.classList.add("edited");
    else if (number) sentence.classList.add("doubtful");
    else if (isChosen) sentence.classList.add("chosen");
    if (number) sentence.dataset.number = number;
    fragment.append(withWords(done, start), sentence);
    done = end;
    return sentence;
  });
  output.replaceChildren(fragment, withWords(done, characters.length));
  markSentence(current);
  byId("hint").hidden = !origins.size;
}

function marked(characters, stretches, wrap, from = 0, to = characters.length) {
  const fragment = document.createDocumentFragment();
  let done = from;
  for (const stretch of [...stretches].sort((a, b) => a.range[0] - b.range[0])) {
    const [start, end] = stretch.range;
    if (start < done) continue;
    fragment.append(characters.slice(done, start).join(""), wrap(characters.slice(start, end).join(""), stretch));
    done = end;
  }
  if (done < to) fragment.append(characters.slice(done, to).join(""));
  return fragment;
}

function light(target) {
  const word = origins.has(target) ? target : null;
  if (word === lit) return;
  lit?.classList.remove("lit");
  word?.classList.add("lit");
  lit = word;
  mirror.replaceChildren(marked(source, origins.get(word) ?? [], mark));
  showPeek();
}

const mark = (letters) => element("mark", {}, letters);

// On a phone, or far down a long text, the source is off the screen. Then its words are shown beside the lit one.
function showPeek() {
  const place = mirror.querySelector("mark")?.getBoundingClientRect();
  const covered = Math.max(0, byId("problems").getBoundingClientRect().bottom);
  peek.hidden = !place || (place.top >= covered && place.bottom <= innerHeight);
  if (peek.hidden) return;
  const [first] = origins.get(lit)[0].range;
  const [, last] = origins.get(lit).at(-1).range;
  const [start, end] = [Math.max(0, first - AROUND), Math.min(source.length, last + AROUND)];
  // Whole words, in a script that has spaces.
  const from = start && start + 1 + source.slice(start, first).indexOf(" ");
  const to = end < source.length && source.slice(last, end).includes(" ") ? source.lastIndexOf(" ", end) : end;
  peek.lang = mirror.lang;
  peek.replaceChildren(from ? "…" : "", marked(source, origins.get(lit), mark, from, to), to < source.length ? "…" : "");
  const fitsAbove = lit.getBoundingClientRect().top - peek.offsetHeight > covered;
  peek.style.top = `${lit.offsetTop + (fitsAbove ? -peek.offsetHeight : lit.offsetHeight)}px`;
}

function pick(part) {
  const sentence = part?.closest(".sentence");
  if (sentence) output.dispatchEvent(new CustomEvent("picked", { detail: spans.indexOf(sentence) }));
}

addEventListener("scroll", () => lit && showPeek());
output.addEventListener("click", (event) => pick(event.target));
output.addEventListener("pointerover", (event) => light(event.target));
output.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && light(null));
output.addEventListener("blur", () => light(null));
output.addEventListener("keydown", (event) => {
  const rightwards = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  const downwards = spans.length > 1 && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!(rightwards || downwards) || event.shiftKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  const step = getComputedStyle(output).direction === "rtl" ? -rightwards : rightwards;
  const words = [...origins.keys()];
  const next = downwards ? spans.at((current + downwards) % spans.length)
    : lit ? words.at((words.indexOf(lit) + step) % words.length)
    : words.find((word) => spans[current]?.contains(word)) ?? words[0];
  next?.scrollIntoView({ block: "nearest" });
  light(next);
  pick(next);
});
