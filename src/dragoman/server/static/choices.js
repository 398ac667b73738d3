// The alternatives that the user has chosen. Each stays with its sentence while the text around it, or in it, changes.

import { store, stored } from "./stored.js";

const MOST = 500;
const ALIKE = 0.5; // the share of its words that a sentence must keep, to count as the same one

let choices = stored("choices", []);

const wordsOf = (text) => new Set(text.match(/[\p{L}\p{M}]+|\S/gu));
const shared = (some, others) => [...some].filter((word) => others.has(word)).length;

// `wishes` names the languages, model and register. Choosing the best translation forgets the choice.
export function choose(wishes, source, at, text, best) {
  choices = choices.filter((choice) => choice.wishes !== wishes || choice.source !== source).slice(1 - MOST);
  if (text !== best) choices.push({ wishes, source, at, text, best });
  store("choices", choices);
}

// The choices for those sentences, by their sources. One whose sentence has been retyped moves to its new wording.
export function choicesFor(wishes, sources) {
  const own = new Map(choices.filter((choice) => choice.wishes === wishes).map((choice) => [choice.source, choice]));
  const places = new Map(sources.map((source, at) => [source, at]));
  const found = new Map();
  for (const choice of own.values()) {
    const there = sources[choice.at];
    if (places.has(choice.source)) choice.at = places.get(choice.source);
    else if (there && !own.has(there) && isAlike(choice.source, there)) choice.source = there;
    else continue;
    found.set(choice.source, choice);
  }
  store("choices", choices);
  return found;
}

function isAlike(old, now) {
  const [before, after] = [old, now].map(wordsOf);
  return shared(before, after) > ALIKE * before.size;
}

// The chosen one may no longer be there to the letter. Then it is the first that differs from the best in the same way.
export function chosenOf(versions, choice) {
  if (!choice) return versions[0];
  const [liked, passed] = [choice.text, choice.best].map(wordsOf);
  const fit = ({ text }) => (text === choice.text ? Infinity : shared(wordsOf(text), liked) - shared(wordsOf(text), passed));
  return versions.reduce((best, other) => (fit(other) > fit(best) ? other : best));
}
