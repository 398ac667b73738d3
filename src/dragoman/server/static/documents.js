// A document that is chosen, or dropped anywhere on the page, comes back translated.

import { download, upload } from "./api.js";
import { byId, counted, element, message, warningItems } from "./elements.js";
import { problemInRefusal, problemWithDetected, problemWithPair } from "./languages.js";

const MAY_BE_A_SHEET = /\.(xlsx|csv|tsv|xliff|xlf)$/i; // Only what it holds says whether it is one.
const KINDS = "the kinds of file that are listed above";

const underReview = new Map(); // from the checksum that a sheet holds to its document, and what was asked for that
let settings;

export function showFormats(given) {
  settings = given;
  byId("file").accept = settings.supportedFilesFormat.join(",");
  byId("formats").textContent = settings.supportedFilesFormat.map((suffix) => suffix.slice(1)).join(" · ");
  byId("sheets").hidden = !settings.suggestions; // Without a memory, a corrected sheet could not be given back.
}

export function setUpDocuments(wishes, onLearnt) {
  async function takeAll(files, { folders = [], areSheets = false } = {}) {
    const wished = { ...wishes(), review: settings.suggestions && byId("with-sheet").checked };
    for (const [index, file] of files.entries()) {
      const sheet = folders[index] ? {} : await identify(file);
      if (areSheets || sheet.isSheet) await learn(file, sheet, wished).then(onLearnt);
      else await translate(file, wished, { isFolder: folders[index] });
    }
  }
  for (const picker of [byId("file"), byId("corrected")]) {
    picker.addEventListener("change", () => {
      takeAll([...picker.files], { areSheets: picker.id === "corrected" });
      picker.value = ""; // so that the same file can be chosen again
    });
  }
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
      takeAll([...event.dataTransfer.files], { folders: items.map((item) => item.webkitGetAsEntry()?.isDirectory) });
    });
  }
}

function translate(file, wished, { isFolder, isCorrected }) {
  return inRow(file, "Translating", "was not translated", async () => {
    refuse(isFolder && "It is a folder; drop the files that are in it, or translate it on the command line");
    const answer = await send("translate_file", file, wished);
    refuse(problemWithDetected(answer.detectedLanguage, wished.target));
    const link = element("a", await download(answer.translatedFileUrl), "Save it again");
    const said = [isCorrected ? "is translated again, with the corrections. " : "is translated. ", link];
    link.click();
    if (answer.review) {
      const { url, sentences, doubtful, document: checksum } = answer.review;
      const sheet = element("a", await download(url), "Save the review sheet");
      const source = answer.detectedLanguage?.language ?? wished.source;
      underReview.set(`${checksum} ${wished.target}`, { file, wished: { ...wished, source } });
      said.push(element("p", {}, `${counted(sentences, "sentence")}, ${doubtful || "none"} doubtful. `, sheet));
    }
    if (answer.looksLike) {
      said.push(element("p", { className: "doubt" }, `It looks like ${answer.looksLike.name}. If it is, choose that under From, and drop it again.`));
    }
    if (answer.warnings) {
      const list = element("ul", {}, ...warningItems(answer.warnings));
      said.push(element("details", {}, element("summary", {}, "Some passages need a look"), list));
    }
    return said;
  });
}

// Whatever is wrong with a file that cannot be identified is told when it is translated.
async function identify(file) {
  const isWorthAsking = MAY_BE_A_SHEET.test(file.name) && file.size <= settings.fileLimit;
  return isWorthAsking ? upload("identify_file", file, {}).catch(() => ({})) : {};
}

async function learn(file, sheet, wished) {
  const original = underReview.get(`${sheet.document} ${sheet.target}`);
  const { source, target } = { ...wished, ...sheet };
  let isLearnt = false;
  await inRow(file, "Reading", "was not saved to the memory", async () => {
    refuse(!settings.suggestions && "It is a review sheet, and this server has no memory for corrections");
    refuse(source === "auto" && "Choose the language of its original under From");
    const { saved, warnings = [] } = await send("suggest_file", file, { source, target });
    const next = original ? "" : " Drop the document again to have it with the corrections.";
    const said = saved ? `is saved to the memory: ${counted(saved, "new sentence")}.${next}`
      : "has no new corrections. Change a translation in it, or write yes under “approved”, and save it first.";
    isLearnt = saved > 0;
    return [said, element("ul", {}, ...warningItems(warnings))];
  });
  if (isLearnt && original) await translate(original.file, original.wished, { isCorrected: true });
}

// A browser reports an upload that it cannot read, or that is refused half way, as a server that does not answer.
async function send(path, file, parameters) {
  refuse(problemWithPair(parameters));
  if (file.size > settings.fileLimit) {
    refuse(!settings.supportedFilesFormat.some((suffix) => file.name.toLowerCase().endsWith(suffix)) &&
      `It is not one of ${KINDS}`);
    refuse(`It is over the limit of ${settings.fileLimit / 1e6} MB; split it up, or translate it on the command line`);
  }
  await file.slice(0, 1).arrayBuffer().catch(() => refuse("It cannot be read, or has changed since it was chosen"));
  return upload(path, file, parameters);
}

function refuse(problem) {
  if (problem) throw problem instanceof Error ? problem : new Error(problem);
}

async function inRow(file, doing, failed, work) {
  const name = element("bdi", {}, file.name);
  const row = element("li", { ariaBusy: "true" }, `${doing} `, name, "…");
  byId("documents").prepend(row);
  row.scrollIntoView({ block: "nearest" });
  const said = await work().catch((error) => {
    row.className = "error";
    // The row has the file's name already, and the page lists the suffixes that the server spells out for other clients.
    const cause = (problemInRefusal(error) ?? error).message
      .replace(/^.*?file format not supported: /, "")
      .replace(`${file.name}: `, "")
      .replace(`${file.name} is `, "it is ")
      .replace(/one of(?: \.\w+,?){10,}.*/, `one of ${KINDS}`);
    return [`${failed}. `, ...message(cause)];
  });
  row.replaceChildren(name, " ", ...said);
  row.ariaBusy = "false";
  if (row.className) row.scrollIntoView({ block: "nearest" });
}
