// The corrections that have been saved to the memory, to be searched and taken back.

import { post } from "./api.js";
import { byId, counted, element, message, tell } from "./elements.js";
import { chosen } from "./languages.js";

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
  latest.abort();
  if (!panel.open) return;
  const { signal } = (latest = new AbortController());
  const pair = chosen();
  if (pair.source === "auto") return show([], "Choose a language under From to see its corrections.");
  try {
    const { corrections, found } = await post("corrections", { ...pair, q: search.value }, signal);
    const more = found > corrections.length ? `; these are the latest ${corrections.length}` : "";
    if (!signal.aborted) show(corrections.map((one) => row(one, pair)), `${counted(found, "correction")}${more}.`);
  } catch (error) {
    if (!signal.aborted) show([], ...message(error.message));
  }
}

function show(rows, ...said) {
  byId("saved-list").replaceChildren(...rows);
  byId("saved-count").replaceChildren(...said);
}

function row({ q, s, context }, pair) {
  async function remove() {
    try {
      await post("remove_correction", { ...pair, q, context });
    } catch (error) {
      return byId("saved-count").replaceChildren("Not removed. ", ...message(error.message));
    }
    tell("Removed. The next translations will not use it.");
    search.focus();
    afterRemoving();
  }
  return element("li", {},
    element("div", { translate: false },
      element("p", { lang: pair.source, dir: "auto" }, q, context ? element("small", {}, ` ${context}`) : ""),
      element("p", { lang: pair.target, dir: "auto" }, s),
    ),
    element("button", { onclick: remove, ariaLabel: `Remove the correction of “${q}”` }, "Remove"),
  );
}
