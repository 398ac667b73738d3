// The Copy button. It waits for a translation that is on its way, since the one shown belongs to an older text.

import { byId } from "./elements.js";

const output = byId("output");
const label = byId("copy").lastElementChild;

let timer;

async function finishedText() {
  if (output.ariaBusy === "true") {
    label.textContent = "Waiting…";
    await new Promise((resolve) => output.addEventListener("shown", resolve, { once: true }));
  }
  if (!output.textContent) throw new Error("There is nothing to copy");
  return output.textContent;
}

async function write(promised) {
  if (window.ClipboardItem && navigator.clipboard) {
    // Browsers allow a write only soon after the click, but what is written may be a promise.
    const blob = promised.then((text) => new Blob([text], { type: "text/plain" }));
    return Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
  }
  // They keep that interface from a page that another machine serves without HTTPS.
  await promised;
  getSelection().selectAllChildren(output);
  if (!document.execCommand("copy")) throw new Error("The browser refused");
}

byId("copy").addEventListener("click", async () => {
  clearTimeout(timer);
  label.textContent = await write(finishedText()).then(() => "Copied", () => "Not copied");
  timer = setTimeout(() => (label.textContent = "Copy"), 2000);
});
