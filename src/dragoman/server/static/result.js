// The translation that is shown: the best or an alternative that the user chose, with the user's edits.

import { byId, element, warningItems } from "./elements.js";
import { showReview } from "./review.js";
import { store, stored } from "./stored.js";

const output = byId("output");

export function showResult({ translatedText = "", alternatives = [], alternativeDetails = [], ...answer } = {}, asked = {}) {
  const all = [translatedText, ...alternatives].map((text, rank) => ({ text, ...[answer, ...alternativeDetails][rank] }));
  const pair = { source: answer.detectedLanguage?.language ?? asked.source, target: asked.target };
  const about = JSON.stringify([asked.q, pair]);

  function showChoice(choice) {
    const offer = (other) => {
      const onclick = () => {
        if (output.ariaBusy === "true") return;
        store("choice", other === all[0] ? null : { about, text: other.text });
        showChoice(other);
        output.focus();
      };
      return element("li", {}, element("button", { dir: "auto", onclick }, other.text));
    };
    byId("alternatives").replaceChildren(...all.filter((other) => other !== choice).map(offer));
    showReview(choice, pair);
  }

  const earlier = stored("choice", {});
  showChoice(earlier.about === about ? nearest(all, earlier.text) : all[0]);
  byId("warnings").replaceChildren(...warningItems(answer.warnings));
  byId("copy").disabled = byId("edit").disabled = !translatedText;
  output.ariaBusy = "false";
  output.dispatchEvent(new Event("shown"));
}

// A new term changes a word in all of them, so the one that was chosen may no longer be there to the letter.
function nearest(all, text) {
  const wordsOf = (some) => new Set(some.match(/[\p{L}\p{M}]+|\S/gu));
  const wanted = wordsOf(text);
  const distance = (other) => {
    const own = wordsOf(other.text);
    return other.text === text ? -1 : 2 * new Set([...own, ...wanted]).size - own.size - wanted.size;
  };
  return all.reduce((best, other) => (distance(other) < distance(best) ? other : best));
}
