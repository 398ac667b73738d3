// A worker that runs Bergamot, so that the page stays responsive. It answers {load: true}, and then each {text}.

const ENGINE = "engine/bergamot-translator-worker";
const SETTINGS = {
  "beam-size": 1,
  "gemm-precision": "int8shiftAlphaAll", // 8 bits, with the ranges of inputs that the model's file has
  "skip-cost": true,
  "alignment": "soft",
  "max-length-break": 128, // tokens; a longer sentence is translated in pieces
  "max-length-factor": 3, // A small language may need far more tokens than its source.
  "mini-batch-words": 1024,
  "workspace": 128,
  "cpu-threads": 0,
  "quiet": true,
  "quiet-translation": true,
};

var Module = {}; // The engine's script looks for this name, and fills it in.
let service, model;

async function download(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`the server said ${response.status} for ${path}`);
  return response.arrayBuffer();
}

// From bytes, and not as a stream, so that the host need not know the type of a .wasm file.
async function startEngine() {
  const compiled = await WebAssembly.compile(await download(`${ENGINE}.wasm`));
  // The engine imports its matrix products, which only Firefox's own code may take from the browser. It also exports
  // a version of each: int8_prepare_a as int8PrepareAFallback.
  const products = {};
  for (const { name } of WebAssembly.Module.imports(compiled).filter(({ module }) => module === "wasm_gemm")) {
    const own = `${name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())}Fallback`;
    products[name] = (...values) => Module.asm[own](...values);
  }
  await new Promise((resolve, reject) => {
    Module.onRuntimeInitialized = resolve;
    Module.instantiateWasm = (imports, accept) => {
      WebAssembly.instantiate(compiled, { ...imports, wasm_gemm: products }).then(accept, reject);
      return {};
    };
    importScripts(`${ENGINE}.js`);
  });
}

async function inMemory(path) {
  const bytes = new Int8Array(path ? await download(path) : 0);
  const memory = new Module.AlignedMemory(bytes.length, 256);
  memory.getByteArrayView().set(bytes);
  return memory;
}

async function load() {
  await startEngine();
  const files = JSON.parse(new TextDecoder().decode(await download("model.json")));
  const [weights, shortlist, ...sides] = await Promise.all([files.model, files.shortlist, ...files.vocabularies].map(inMemory));
  const vocabularies = new Module.AlignedMemoryList();
  sides.forEach((side) => vocabularies.push_back(side));
  const settings = Object.entries(SETTINGS).map(([key, value]) => `${key}: ${value}\n`).join("");
  model = new Module.TranslationModel(settings, weights, shortlist, vocabularies, null);
  service = new Module.BlockingService({ cacheSize: 0 });
}

function translate(text) {
  const [texts, options] = [new Module.VectorString(), new Module.VectorResponseOptions()];
  texts.push_back(text);
  options.push_back({ alignment: false, html: false, qualityScores: false });
  const responses = service.translate(model, texts, options);
  const response = responses.get(0);
  const translation = response.getTranslatedText();
  [texts, options, response, responses].forEach((object) => object.delete());
  return translation.replaceAll("\ufffd", ""); // what stray byte pieces spell
}

onmessage = async ({ data }) => {
  try {
    postMessage({ answer: data.load ? await load() : translate(data.text) });
  } catch (error) {
    postMessage({ error: error.message ?? String(error) });
  }
};
