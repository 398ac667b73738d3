// The two language pickers and the button between them, and what to say of a pair that has no model.

import { byId, element, sentence } from "./elements.js";
import { store, stored } from "./stored.js";

const AUTO = "auto";
const OTHER = "*";

const source = byId("source");
const target = byId("target");

let languages = new Map();
let installable = null; // the languages that a model can be installed for, if this page may install one
let detected = null;
let last; // the pair before the latest change
let afterChange;

export const chosen = () => ({ source: source.value, target: target.value });

// Under "Detect language", the source is the language of the text, once that is known.
export const inUse = () => ({ source: detected?.code ?? source.value, target: target.value });

export const nameOf = (code) => languages.get(code)?.name ?? code;

// The user's choice stays, if the server still has those languages.
export function showLanguages(served, offered, first) {
  installable = offered && offered.map((language) => ({ ...language, targets: [] }));
  languages = new Map([...served, ...(installable ?? [])].map((language) => [language.code, language]));
  source.replaceChildren(new Option("Detect language", AUTO), ...served.map(optionFor), more());
  const [from, into] = stored("languages", []);
  if ((from === AUTO || languages.has(from)) && languages.has(into)) choose(from, into);
  else choose(first.source.code, first.target.code);
}

export function setUpLanguages({ onChange, onSwap }) {
  afterChange = onChange;
  source.addEventListener("change", () => pickSource(source.value));
  target.addEventListener("change", () => pick(chosen()));
  byId("swap").addEventListener("click", () => {
    const before = chosen();
    pick({ source: before.target, target: inUse().source }, () => onSwap(before));
  });
}

export function pick(pair, then = afterChange) {
  choose(pair.source, pair.target);
  store("languages", [source.value, target.value]);
  then();
}

// The target stays, unless it has just become the source.
const pickSource = (code) => pick({ source: code, target: code === last.target ? last.source : last.target });

// `other` is the language that the text seems to be in, if that is not the one under From.
export function showMistaken(other) {
  const notice = byId("mistaken");
  const said = other ? `This looks like ${other.name}, not ${nameOf(source.value)}` : "";
  if (notice.dataset.said === said) return; // A screen reader would read it out again.
  notice.dataset.said = said;
  const onclick = () => (pickSource(other.code), source.focus());
  const cure = languages.has(other?.code)
    ? element("button", { className: "solid", onclick }, `Translate from ${other.name}`)
    : " This server has no model for that.";
  notice.replaceChildren(...(other ? [sentence(said), cure] : []));
}

export function showDetected(detection) {
  detected = detection ? (detection.unserved ?? languages.get(detection.language)) : null;
  source.options[0].text = detected ? `${detected.name} (detected)` : "Detect language";
  byId("input").lang = byId("mirror").lang = detected?.code ?? (languages.has(source.value) ? source.value : "");
}

// Each of these three gives an error, or nothing if all is well. It is `missing` a pair, if one can be installed.

export function problemWithPair({ source: from, target: into }) {
  if ([from, into].includes(OTHER)) {
    return new Error("This server has models only for the languages listed. `dragoman models` lists others to download, " +
      "and `dragoman serve` then serves every one that is installed");
  }
  if (translates(from, into)) return null;
  if (from !== AUTO) return noModel(languages.get(from), languages.get(into));
  const cure = installable ? "Choose a language under From to install one" : "Whoever runs it can install one";
  return new Error(`This server has no model into ${nameOf(into)}. ${cure}`);
}

export function problemWithDetected(detection, into) {
  const language = languages.get(into);
  if (detection?.unserved) {
    const doubt = `This looks like ${detection.unserved.name}; if it is not, choose its language under From. `;
    return noModel(detection.unserved, language, doubt);
  }
  if (detection?.language !== into) return null;
  const already = `This is in ${language.name} already. `;
  const other = [...languages.values()].find(({ code }) => code !== into);
  return language.targets.length || installable
    ? new Error(`${already}Choose another language under Into`)
    : noModel(language, other, already);
}

// The server refuses such a pair in LibreTranslate's words, which name no cure.
export function problemInRefusal({ message }) {
  const [, into, from] = message.match(/\((\S+)\) is not available as a target language from .*\((\S+)\)$/) ?? [];
  return languages.has(from) && languages.has(into) ? noModel(languages.get(from), languages.get(into)) : null;
}

function noModel(from, into, opening = "") {
  const cure = installable ? "" : " Whoever runs it can install one.";
  const error = new Error(`${opening}This server has no model from ${from.name} into ${into.name}.${cure}`);
  return Object.assign(error, { missing: installable && { source: from.code, target: into.code } });
}

function translates(from, into) {
  const sources = languages.has(from) ? [languages.get(from)] : [...languages.values()];
  return sources.some(({ targets }) => targets.includes(into));
}

const optionFor = ({ code, name }) => new Option(name, code);

const more = (except) => installable
  ? element("optgroup", { label: "To install" }, ...installable.filter(({ code }) => code !== except).map(optionFor))
  : new Option("Another language…", OTHER);

// Languages that have no model are offered too, so that whoever wants one is told how to get it.
function choose(from, into) {
  source.value = from;
  const served = [...languages.values()].filter((language) => !installable?.includes(language));
  const others = served.filter(({ code }) => code !== from || translates(from, code));
  const usable = others.filter(({ code }) => translates(from, code));
  const lacking = others.filter((language) => !usable.includes(language));
  target.replaceChildren(...usable.map(optionFor), ...lacking.map(({ code, name }) => new Option(`${name} (no model)`, code)), more(from));
  if ([...target.options].some(({ value }) => value === into)) target.value = into;
  byId("output").lang = byId("alternatives").lang = languages.has(target.value) ? target.value : "";
  last = chosen();
  showDetected(null);
  showMistaken(null);
}
