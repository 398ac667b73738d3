// The glossary box. Each target language has its own list, so French terms never turn up in German.

import { byId } from "./elements.js";

const box = byId("glossary");
const lists = new Map();
let shown = null;

export function showGlossaryFor(language) {
  lists.set(shown, box.value);
  box.value = lists.get(language) ?? "";
  shown = language;
}

// A tab also divides a line, as when two columns are pasted from a spreadsheet.
export function glossary() {
  const entries = box.value.split("\n").map((line) => line.match(/^([^=\t]*)[=\t]?(.*)$/s).slice(1));
  return Object.fromEntries(entries.map((sides) => sides.map((side) => side.trim())).filter(([term]) => term));
}
