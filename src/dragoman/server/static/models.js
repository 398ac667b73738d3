// The choice among a pair's models, and the installation of one for a pair that has none.

import { post } from "./api.js";
import { byId, message, tell } from "./elements.js";
import { store, stored } from "./stored.js";

const POLL_PAUSE = 300; // milliseconds

const picker = byId("model");
const form = byId("install");
const bar = byId("install-progress");
const preferred = new Map(stored("models", []));

let choices = {};
let pair = "";
let missing = null;
let timer;
let afterInstalling;

export const model = () => (byId("models").hidden ? "" : picker.value);

export function setUpModels({ onChange, onInstalled }) {
  afterInstalling = onInstalled;
  picker.addEventListener("change", () => {
    store("models", [...preferred.set(pair, picker.value)]);
    onChange();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await post("page/install", missing).then(() => showOffer(true), (error) => say(`Not installed. ${error.message}`));
  });
}

export function knowModels(given) {
  [choices, pair] = [given, ""];
}

export function showModelsFor({ source, target }) {
  if (pair === `${source} ${target}`) return;
  pair = `${source} ${target}`;
  const names = choices[pair] ?? [];
  picker.replaceChildren(...names.map((name) => new Option(name, name, false, name === preferred.get(pair))));
  byId("models").hidden = !names.length;
}

// With no pair, the offer goes. An installation goes on in the server, and is found again when its pair is.
export function offerModelFor(given = null) {
  if (JSON.stringify(given) === JSON.stringify(missing)) return;
  missing = given;
  form.hidden = true;
  if (missing) showOffer(false);
}

async function showOffer(wasRunning) {
  const asked = missing;
  const { models, installation } = await post("page/offer", asked).catch(() => ({}));
  if (asked !== missing) return;
  const own = installation?.source === asked.source && installation.target === asked.target ? installation : {};
  form.hidden = !models;
  if (!models) return (missing = null);
  bar.hidden = !own.is_running;
  byId("install-button").hidden = own.is_running || !models.length;
  const names = models.map(({ name }) => name).join(" and ");
  const described = models.map(({ name, megabytes, licence }) =>
    `${name} (${megabytes ? `${megabytes.toLocaleString("en")} MB to download` : "downloaded already"}, licence ${licence})`);
  if (own.is_running) {
    bar.value = Math.min(own.received / (own.size || 1), 0.95); // The rest stands for converting and loading it.
    say(`Installing ${names}…`);
    clearTimeout(timer);
    timer = setTimeout(() => asked === missing && showOffer(true), POLL_PAUSE);
  } else if (wasRunning && !own.error) {
    form.hidden = true;
    tell("The model is installed.");
    afterInstalling();
  } else if (own.error) {
    say(`Not installed: ${own.error}`);
  } else {
    say(models.length ? `You can install ${described.join(" and ")}. Your text stays on this machine` : "The catalogue has none either");
  }
}

function say(news) {
  const said = byId("install-news");
  if (said.dataset.news !== news) said.replaceChildren(...message(news)); // A screen reader would repeat it.
  said.dataset.news = news;
}
