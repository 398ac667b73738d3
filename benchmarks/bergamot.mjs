// Translates standard input with Bergamot's own npm package. Prints the translations and the seconds, as JSON.
// node bergamot.mjs PACKAGE MODEL SHORTLIST VOCABULARY...

import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";

const [folder, ...paths] = process.argv.slice(2);
const [model, shortlist, ...vocabs] = paths.map((path) => Uint8Array.from(readFileSync(path)).buffer);
const worker = new Worker(`${folder}/worker/translator-worker.js`, { stdout: true });

function call(name, ...args) {
  worker.postMessage({ id: 1, name, args });
  return new Promise((resolve, reject) => worker.once("message", ({ result, error }) => (error ? reject(error) : resolve(result))));
}

const pair = { from: "source", to: "target" };
const texts = readFileSync(0, "utf-8").trimEnd().split("\n").map((text) => ({ text, html: false, qualityScores: false }));
await call("initialize", {});
await call("loadTranslationModel", pair, { model, shortlist, vocabs });
const began = performance.now();
const responses = await call("translate", { models: [pair], texts });
console.log(JSON.stringify({ texts: responses.map(({ target }) => target.text), seconds: (performance.now() - began) / 1000 }));
await worker.terminate();
