// The two language pickers and the button between them, and what to say of a pair that has no model.

import { byId } from "./elements.js";
import { store, stored } from "./stored.js";

const AUTO = "auto";
const OTHER = "*";

const source = byId("source");
const target = byId("target");

let languages = new Map();
let detected = null;

export const chosen = () => ({ source: source.value, target: target.value });

// The user's choice stays, if the server still has those languages.
export function showLanguages(served, first) {
  languages = new Map(served.map((language) => [language.code, language]));
  const options = served.map(({ code, name }) => new Option(name, code));
  source.replaceChildren(new Option("Detect language", AUTO), ...options, new Option("Another language…", OTHER));
  const [from, into] = stored("languages", []);
  if ((from === AUTO || languages.has(from)) && languages.has(into)) choose(from, into);
  else choose(first.source.code, first.target.code);
}

export function setUpLanguages({ onChange, onSwap }) {
  const pick = (from, into, then) => {
    choose(from, into);
    store("languages", [source.value, target.value]);
    then();
  };
  for (const picker of [source, target]) picker.addEventListener("change", () => pick(source.value, target.value, onChange));
  byId("swap").addEventListener("click", () => pick(target.value, detected?.code ?? source.value, onSwap));
}

export function showDetected(detection) {
  detected = detection ? (detection.unserved ?? languages.get(detection.language)) : null;
  source.options[0].text = detected ? `${detected.name} (detected)` : "Detect language";
  byId("input").lang = byId("mirror").lang = detected?.code ?? (languages.has(source.value) ? source.value : "");
}

// Each of these three gives a message, or nothing if all is well.

export function problemWithPair({ source: from, target: into }) {
  if ([from, into].includes(OTHER)) {
    return "This server has models only for the languages listed. `dragoman models` lists others to download, and " +
      "`dragoman serve` then serves every one that is installed";
  }
  return from === AUTO || translates(from, into) ? "" : noModel(languages.get(from), languages.get(into));
}

export function problemWithDetected(detection, into) {
  if (detection?.unserved) {
    const cure = noModel(detection.unserved, languages.get(into));
    return `This looks like ${detection.unserved.name}; if it is not, choose its language under From. ${cure}`;
  }
  if (detection?.language !== into) return "";
  const language = languages.get(into);
  const other = [...languages.values()].find(({ code }) => code !== into);
  const cure = language.targets.length ? "Choose another language under Into" : noModel(language, other);
  return `This is in ${language.name} already. ${cure}`;
}

// The server refuses such a pair in LibreTranslate's words, which name no cure.
export function problemInRefusal(message) {
  const [, into, from] = message.match(/\((\S+)\) is not available as a target language from .*\((\S+)\)$/) ?? [];
  return languages.has(from) && languages.has(into) ? noModel(languages.get(from), languages.get(into)) : "";
}

const noModel = (from, into) =>
  `This server has no model from ${from.name} into ${into.name}. Whoever runs it can install one.`;

function translates(from, into) {
  const sources = languages.has(from) ? [languages.get(from)] : [...languages.values()];
  return sources.some(({ targets }) => targets.includes(into));
}

// Languages that have no model are offered too, so that whoever wants one is told how to get it.
function choose(from, into) {
  source.value = from;
  const others = [...languages.values()].filter(({ code }) => code !== from || translates(from, code));
  const usable = others.filter(({ code }) => translates(from, code));
  const lacking = from === AUTO ? [] : others.filter((language) => !usable.includes(language));
  target.replaceChildren(
    ...usable.map(({ code, name }) => new Option(name, code)),
    ...lacking.map(({ code, name }) => new Option(`${name} (no model)`, code)),
    new Option("Another language…", OTHER),
  );
  if ([...target.options].some(({ value }) => value === into)) target.value = into;
  byId("output").lang = byId("alternatives").lang = languages.has(target.value) ? target.value : "";
  showDetected(null);
}
