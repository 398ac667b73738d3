// The corrections that have been saved to the memory, to be searched and taken back.

import { post } from "./api.js";
import { byId, counted, element, message, tell } from "./elements.js";
import { inUse, nameOf, problemWithPair } from "./languages.js";

const TYPING_PAUSE = 200; // milliseconds

const panel = byId("saved");
const search = byId("saved-search");

let latest = new AbortController();
let timer;
let afterRemoving;

export function setUpSaved(onRemoved) {
  afterRemoving = onRemoved;
  panel.addEventListener("toggle", showSaved);
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(showSaved, TYPING_PAUSE);
  });
}

export async function showSaved() {
  clearTimeout(timer); // A second search for the same words would replace a row that is in use.
  latest.abort();
  if (!panel.open) return;
  const { signal } = (latest = new AbortController());
  const pair = inUse();
  if (pair.source === "auto") return show([], "Choose a language under From to see its corrections.");
  if (problemWithPair(pair)) return show([], "This server has no model for the two languages above.");
  try {
    const { corrections, found } = await post("corrections", { ...pair, q: search.value }, signal);
    const which = `from ${nameOf(pair.source)} into ${nameOf(pair.target)}${search.value.trim() ? " with those words" : ""}`;
    const more = found > corrections.length ? `; these are the latest ${corrections.length}, and a search finds the others` : "";
    if (!signal.aborted) show(corrections.map((one) => row(one, pair)), `${counted(found, "correction")} ${which}${more}.`);
  } catch (error) {
    if (!signal.aborted) show([], ...message(error.message));
  }
}

function show(rows, ...said) {
  byId("saved-list").replaceChildren(...rows);
  byId("saved-count").replaceChildren(...said);
}

function row({ q, s, context }, pair) {
  const problem = element("p", { className: "notice error", role: "alert" });
  const button = element("button", { onclick: remove, onblur: () => ask(false) });

  // A correction is someone's work, and there is no way to bring it back.
  function ask(isSure) {
    button.className = isSure ? "error" : "";
    button.textContent = isSure ? "Remove for good?" : "Remove";
    button.ariaLabel = `Remove the correction of “${q}”${isSure ? " for good?" : ""}`;
  }

  async function remove({ detail: clicks }) {
    if (!button.className) return ask(true);
    if (clicks === 2) return; // A double click is no answer to the question.
    try {
      await post("remove_correction", { ...pair, q, context });
    } catch (error) {
      return problem.replaceChildren("Not removed. ", ...message(error.message));
    }
    tell("Removed. The next translations will not use it.");
    byId("saved-count").focus({ preventScroll: true }); // just before the list, and with no keyboard on a phone
    afterRemoving();
  }

  ask(false);
  return element("li", {},
    element("div", { translate: false },
      element("p", { lang: pair.source, dir: "auto" }, q, context ? element("small", {}, ` ${context}`) : ""),
      element("p", { lang: pair.target, dir: "auto" }, s),
      problem,
    ),
    button,
  );
}
