// Brings back the text that Clear or Swap has replaced. A browser's own undo forgets what a script changes.

import { byId } from "./elements.js";

const input = byId("input");
const button = byId("undo");
const steps = [];

// The browser undoes any later typing first, which leads back to the text that was put in.
const canUndo = () => steps.at(-1)?.after === input.value;

// `onUndone` is called once the old text is back.
export function replaceText(after, name, onUndone) {
  steps.push({ before: input.value, after, name, onUndone });
  input.value = after;
}

export function showUndo() {
  button.hidden = !canUndo();
  button.textContent = `Undo ${steps.at(-1)?.name}`;
}

function undo(event) {
  if (!canUndo() || (event.target !== input && event.target.matches("textarea, input"))) return;
  event.preventDefault();
  const { before, onUndone } = steps.pop();
  input.value = before;
  if (event.target === button) input.focus();
  onUndone();
}

button.addEventListener("click", undo);
input.addEventListener("beforeinput", (event) => event.inputType === "historyUndo" && undo(event)); // from a menu
document.addEventListener("keydown", (event) => {
  const isZ = event.keyCode === 90; // on every layout of keyboard, unlike `key` and `code`
  if (isZ && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey) undo(event);
});
