// Shows a translation, and lights up the source of whichever word is pointed at.

import { byId, element } from "./elements.js";

const mirror = byId("mirror");
const output = byId("output");

let source = []; // by code point, as the server counts
let origins = new Map(); // from each word's element to its ranges in the source
let lit = null;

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
  for (const { range: [start, end], edit, number } of sentences) {
    if (start < done || (edit === undefined && !number)) continue;
    fragment.append(withWords(done, start));
    const sentence = element("span", { className: edit === undefined ? "doubtful" : "edited" }, edit ?? withWords(start, end));
    if (edit === undefined) sentence.dataset.number = number;
    fragment.append(sentence);
    done = end;
  }
  output.replaceChildren(fragment, withWords(done, characters.length));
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
  mirror.replaceChildren(marked(source, origins.get(word) ?? [], (letters) => element("mark", {}, letters)));
}

output.addEventListener("pointerover", (event) => light(event.target));
output.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && light(null));
output.addEventListener("blur", () => light(null));
output.addEventListener("keydown", (event) => {
  const rightwards = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!rightwards || event.shiftKey || event.altKey || event.metaKey) return;
  const step = getComputedStyle(output).direction === "rtl" ? -rightwards : rightwards;
  const words = [...origins.keys()];
  light(lit ? words.at((words.indexOf(lit) + step) % words.length) : words[0]);
  event.preventDefault();
});
