// The two language pickers, and the button between them.

import { byId } from "./elements.js";

const source = byId("source");
const target = byId("target");
const swap = byId("swap");

let languages = new Map();
let detected = null;

export const chosen = () => ({ source: source.value, target: target.value });

export function setUpLanguages(served, first, { onChange, onSwap }) {
  languages = new Map(served.map((language) => [language.code, language]));
  const sources = served.filter(({ targets }) => targets.length);
  source.append(new Option("Detect language", "auto"), ...sources.map(({ code, name }) => new Option(name, code)));
  choose(first.source.code, first.target.code);
  for (const picker of [source, target]) {
    picker.addEventListener("change", () => {
      choose(source.value, target.value);
      onChange();
    });
  }
  swap.addEventListener("click", () => {
    choose(target.value, spoken());
    onSwap();
  });
}

export function showDetected(code) {
  detected = code ?? null;
  source.options[0].text = detected ? `${languages.get(detected).name} (detected)` : "Detect language";
  byId("input").lang = byId("mirror").lang = spoken() ?? "";
  swap.disabled = !languages.get(target.value).targets.includes(spoken());
  swap.title = swap.disabled ? "No model here translates the other way" : "Swap the languages";
}

const spoken = () => (source.value === "auto" ? detected : source.value);

function choose(from, into) {
  source.value = from;
  const codes = new Set(languages.get(from)?.targets ?? [...languages.values()].flatMap(({ targets }) => targets));
  target.replaceChildren(...[...codes].map((code) => new Option(languages.get(code).name, code)));
  if (codes.has(into)) target.value = into;
  byId("output").lang = byId("alternatives").lang = target.value;
  showDetected(null);
}
