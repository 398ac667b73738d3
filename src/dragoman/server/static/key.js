// The field for the server's key. `api.js` shows it whenever the server turns a key down.

import { post } from "./api.js";
import { byId, tell } from "./elements.js";
import { store, stored } from "./stored.js";

const form = byId("key-form");
const field = byId("key");

export function showKeyField(isRequired) {
  form.hidden = !isRequired || Boolean(field.value);
}

export function setUpKey({ onAccepted, onRefused }) {
  field.addEventListener("input", () => store("key", field.value));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await post("detect", { q: "key" }); // the cheapest of the calls that need it
    } catch (error) {
      return onRefused(error);
    }
    form.hidden = true;
    tell("The key is accepted.");
    onAccepted();
  });
}

field.value = stored("key", "");
