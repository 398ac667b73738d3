// A document that is chosen, or dropped anywhere on the page, comes back translated.

import { translateFile } from "./api.js";
import { byId, element, sentence, warningItems } from "./elements.js";

export function setUpDocuments(formats, wishes) {
  const picker = byId("file");
  picker.accept = formats.join(",");
  byId("formats").textContent = formats.map((suffix) => suffix.slice(1)).join(" · ");
  picker.addEventListener("change", () => {
    translateAll([...picker.files], wishes());
    picker.value = ""; // so that the same file can be chosen again
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") translateAll([...event.dataTransfer.files], wishes());
    });
  }
}

async function translateAll(files, wishes) {
  for (const file of files) {
    const row = element("li", { ariaBusy: "true" }, "Translating ", element("bdi", {}, file.name), "…");
    byId("documents").prepend(row);
    row.scrollIntoView({ block: "nearest" });
    try {
      offer(row, file.name, await translateFile(file, wishes));
    } catch (error) {
      row.className = "error";
      row.replaceChildren(element("bdi", {}, file.name), ` was not translated. ${sentence(error.message)}`);
    }
    row.ariaBusy = "false";
  }
}

function offer(row, name, { translatedFileUrl, warnings }) {
  // Only the file's own name is used: the page knows its address better than a server behind a proxy does.
  const href = `download_file/${translatedFileUrl.split("/").pop()}`;
  const link = element("a", { href, download: "" }, "Save it again");
  row.replaceChildren(element("bdi", {}, name), " is translated. ", link);
  if (warnings) {
    const list = element("ul", {}, ...warningItems(warnings));
    row.append(element("details", {}, element("summary", {}, "Some passages need a look"), list));
  }
  link.click();
}
