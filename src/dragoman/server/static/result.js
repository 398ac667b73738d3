// The translation that is shown: for each sentence the best, or an alternative that the user chose.

import { post } from "./api.js";
import { choicesFor, choose, chosenOf } from "./choices.js";
import { byId, element, warningItems } from "./elements.js";
import { showReview } from "./review.js";
import { markSentence } from "./words.js";

const ALTERNATIVES = 3;
const LONG_SENTENCE = 400; // characters. A longer one gets its alternatives only when it is picked.

const input = byId("input");
const output = byId("output");
const others = byId("others");

let shown = null;
let picked = null; // the sentence that the user has gone to in the translation; without one, the caret's counts

const oneLine = (text) => text.replaceAll("\n", " ");
const shifted = ([start, end], by) => [start + by, end + by];

// The server's answer, with the alternatives that are needed to show it. Texts are counted in code points.
export async function resultOf(answer, asked, signal) {
  const original = [...asked.q];
  const pair = { source: answer.detectedLanguage?.language ?? asked.source, target: asked.target };
  const sources = answer.sentences.map(({ sourceRange }) => oneLine(original.slice(...sourceRange).join("")));
  const wishes = JSON.stringify([pair, asked.model, asked.formality]);
  const result = { answer, asked, signal, pair, sources, wishes, best: [...answer.translatedText], fetched: new Map() };
  await fetchAlternatives(result, [...choicesFor(wishes, sources).keys()]);
  return result;
}

export function showResult(result) {
  shown = result;
  showSentences();
  showAlternatives();
  byId("warnings").replaceChildren(...warningItems(result?.answer.warnings));
  byId("copy").disabled = byId("edit").disabled = !result;
  output.ariaBusy = "false";
  output.dispatchEvent(new Event("shown"));
}

// An old translation must not stand beside a new text for long. Copy goes on waiting for the new one.
export function takeDownResult() {
  shown = null;
  showSentences();
  showAlternatives();
}

async function fetchAlternatives({ asked, pair, signal, fetched }, sources) {
  const q = sources.filter((source) => !fetched.has(source));
  if (!q.length) return;
  const answer = await post("translate", { ...asked, ...pair, q, alternatives: ALTERNATIVES }, signal);
  for (const [at, source] of q.entries()) {
    const first = { text: answer.translatedText[at], alignments: answer.alignments[at], sentences: answer.sentences[at] };
    fetched.set(source, [first, ...answer.alternatives[at].map((text, rank) => ({ text, ...answer.alternativeDetails[at][rank] }))]);
  }
}

// The translations of a sentence. The first is the one in the server's answer, and has no details of its own.
function versionsOf(at) {
  const text = oneLine(shown.best.slice(...shown.answer.sentences[at].range).join(""));
  const fetched = shown.fetched.get(shown.sources[at]) ?? [];
  return [{ text }, ...fetched.filter((other) => other.text !== text).slice(0, ALTERNATIVES)];
}

function showSentences() {
  if (!shown) return showReview({ text: "" }, {});
  const { answer, best, sources } = shown;
  const choices = choicesFor(shown.wishes, sources);
  const [pieces, alignments, sentences] = [[], [], []];
  let [done, link, growth] = [0, 0, 0];
  for (const [at, sentence] of answer.sentences.entries()) {
    const [start, end] = sentence.range;
    const first = link;
    while (answer.alignments[link]?.target[0] < end) link++;
    const version = chosenOf(versionsOf(at), choices.get(sources[at]));
    if (!version.sentences) {
      for (const { source, target } of answer.alignments.slice(first, link)) alignments.push({ source, target: shifted(target, growth) });
      sentences.push({ ...sentence, range: shifted(sentence.range, growth) });
      continue;
    }
    const range = shifted([0, [...version.text].length], start + growth);
    for (const { source, target } of version.alignments) {
      alignments.push({ source: shifted(source, sentence.sourceRange[0]), target: shifted(target, range[0]) });
    }
    const [worst] = [...version.sentences].sort((a, b) => a.confidence - b.confidence);
    sentences.push({ ...sentence, ...worst, source: sentence.source, text: version.text, range, isChosen: true });
    pieces.push(best.slice(done, start).join(""), version.text);
    [done, growth] = [end, range[1] - end];
  }
  showReview({ text: pieces.join("") + best.slice(done).join(""), alignments, sentences }, shown.pair);
}

function currentSentence() {
  const caret = [...input.value.slice(0, input.selectionStart)].length;
  const sentences = shown?.answer.sentences ?? [];
  return sentences[picked] ? picked : Math.max(0, sentences.findLastIndex(({ sourceRange }) => sourceRange[0] < caret));
}

async function showAlternatives() {
  const [result, at] = [shown, currentSentence()];
  const source = result?.sources[at];
  markSentence(source ? at : null);
  others.classList.toggle("picked", picked !== null);
  if (!source || (picked === null && source.length > LONG_SENTENCE)) return (others.hidden = true);
  others.ariaBusy = "true";
  await fetchAlternatives(result, [source]).catch(() => {}); // The translation is good without them.
  if (result !== shown || result.signal.aborted || at !== currentSentence()) return;
  const versions = versionsOf(at);
  const current = chosenOf(versions, choicesFor(result.wishes, result.sources).get(source));
  const offer = ({ text }) => {
    const onclick = () => {
      if ([output, others].some(({ ariaBusy }) => ariaBusy === "true")) return;
      choose(result.wishes, source, at, text, versions[0].text);
      showSentences();
      showAlternatives();
      output.focus({ preventScroll: true });
    };
    return element("li", {}, element("button", { dir: "auto", onclick }, text));
  };
  byId("alternatives").replaceChildren(...versions.filter((other) => other !== current).map(offer));
  byId("others-hint").hidden = result.sources.length < 2;
  others.hidden = versions.length < 2 && picked === null;
  others.ariaBusy = "false";
  const covered = output.querySelector(".current")?.getBoundingClientRect().bottom - others.getBoundingClientRect().top;
  if (picked !== null && covered > 0) scrollBy(0, Math.min(covered, others.offsetHeight));
}

output.addEventListener("picked", ({ detail }) => {
  if (output.ariaBusy === "true" || picked === detail) return;
  picked = detail;
  showAlternatives();
});
for (const type of ["focus", "input"]) {
  input.addEventListener(type, () => {
    picked = null;
    others.classList.remove("picked");
  });
}
