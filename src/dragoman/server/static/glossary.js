// The glossary box. Each target language has its own list, so French terms never turn up in German.

import { byId, element } from "./elements.js";
import { store, stored } from "./stored.js";

// The first of these that a line has divides it. A tab comes with two columns that are pasted from a spreadsheet.
const SEPARATORS = [/\t/, /\s(?:[=-]+>|=)\s/, /(?:<?[=–—-]+>|[→⇒➔↔]|:?[=＝]+)/, /[;；|]/];
// These may divide a line too, but they also stand inside names, such as "Acme, Inc."
const PERHAPS_SEPARATOR = /^(.+?)\s*(?:[,:，：]|\s[–—-]\s)\s*(.+)$/;
const LONGEST = 200; // characters, which is the server's limit
const BULLET = /^\s*(?:[-*–]\s|[•·▪◦]|\(?\d{1,4}[.)]\s|\(?[a-z]\)\s)\s*/; // A term that begins so can stand in quotes.
const MOST_PROBLEMS = 5;
const MOST_LISTED = 20; // terms of each kind

const box = byId("glossary");
const lists = new Map(stored("glossaries", []));
let shown = null;
let terms = {};
let undivided = new Set(); // terms of several words on a line with no separator, which may have been meant as two

export const glossary = () => terms;

export function showGlossaryFor(language) {
  if (language === shown) return;
  box.value = lists.get(language) ?? "";
  shown = language;
  read();
}

// `places` has where each term stands in the text, or is missing while there is no translation.
export function showUse(places, sentences = []) {
  const remembered = sentences.filter(({ origin }) => origin === "memory").map(({ sourceRange }) => sourceRange);
  const isUsed = (place) => !remembered.some(([start, end]) => start <= place && place < end);
  const [used, overruled, unmatched] = [[], [], []];
  for (const term of places ? Object.keys(terms) : []) {
    (!Object.hasOwn(places, term) ? unmatched : places[term].some(isUsed) ? used : overruled).push(term);
  }
  const suspect = unmatched.find((term) => undivided.has(term));
  byId("glossary-use").replaceChildren(
    listed("used", "Used", used),
    listed("overruled", "Not used, since the memory has the sentence", overruled),
    listed("unmatched", "No match in the text", unmatched),
    suspect ? element("p", {}, `“${suspect}” is taken as one term. If it is a term and its translation, put = between them.`) : "",
  );
}

function listed(className, title, some) {
  const item = (term) => element("li", { translate: false },
    element("bdi", {}, term), ...(terms[term] ? [" = ", element("bdi", {}, terms[term])] : [", as it is"]));
  const rest = some.length > MOST_LISTED ? element("li", {}, `and ${some.length - MOST_LISTED} more`) : "";
  const list = element("ul", {}, ...some.slice(0, MOST_LISTED).map(item), rest);
  return some.length ? element("div", { className }, element("strong", {}, title), list) : "";
}

box.addEventListener("input", () => {
  store("glossaries", [...lists.set(shown, box.value)]);
  read();
});

function read() {
  const entries = new Map();
  const problems = [];
  undivided = new Set();
  for (const [index, line] of box.value.split("\n").entries()) {
    if (!line.trim()) continue;
    const { term, translation, problem, isUndivided } = entryOf(line);
    if (isUndivided) undivided.add(term);
    const earlier = entries.get(term);
    if (earlier && earlier.translation !== translation) {
      problems.push(`Line ${index + 1} is not used: line ${earlier.number} has “${term}” already.`);
    } else if (problem) {
      problems.push(`Line ${index + 1} ${problem}.`);
    }
    if (term && !earlier) entries.set(term, { translation, number: index + 1 });
  }
  terms = Object.fromEntries([...entries].map(([term, { translation }]) => [term, translation]));
  if (problems.length > MOST_PROBLEMS) problems.splice(MOST_PROBLEMS, Infinity, "More lines need a look after these.");
  byId("glossary-problems").replaceChildren(...problems.map((problem) => element("li", {}, problem)));
}

function entryOf(line) {
  const bare = line.replace(BULLET, "").trimEnd();
  const separator = SEPARATORS.find((pattern) => pattern.test(bare));
  const sides = separator ? bare.split(separator) : [bare];
  const [term, translation = "", ...more] = sides.map((side) => side.trim().replace(/^["“]([^"”]*)["”]$/, "$1"));
  if (!term) return { problem: "is not used: it has no term before its translation" };
  if (more.some(Boolean)) return { problem: "is not used: give one term and one translation a line" };
  if ([term, translation].some((side) => [...side].length > LONGEST)) {
    return { problem: `is not used: a term or its translation may have up to ${LONGEST} characters` };
  }
  const [, before, after] = (!separator && term.match(PERHAPS_SEPARATOR)) || [];
  const problem = before && `is taken as one term. Write “${before} = ${after}” to translate it, or end it with = to keep it`;
  return { term, translation, problem, isUndivided: !separator && !problem && /\s/.test(term) };
}
