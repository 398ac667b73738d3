// The choice between formal and informal address, which is offered only for a language that has both.

import { byId } from "./elements.js";
import { store, stored } from "./stored.js";

const choice = byId("formality");
choice.value = stored("formality", "default");

export const formality = () => (byId("address").hidden ? "default" : choice.value);

export function showFormalityIf(isOffered) {
  byId("address").hidden = !isOffered;
}

export function setUpFormality(onChange) {
  choice.addEventListener("change", () => {
    store("formality", choice.value);
    onChange();
  });
}
