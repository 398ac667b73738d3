// Calls to the server. Paths are relative, so the page also works under a proxy's sub-path.

import { byId } from "./elements.js";

const AWAY = [502, 503]; // what a proxy says for a server that is down, and what one says while it stops
const PULSE = 5000; // milliseconds between checks that a server which is slow to answer is still alive
const ABOUT_THE_KEY = new Map([
  ["Please contact the server operator to get an API key", "Enter the server’s key above"],
  ["Invalid API key", "That is not the server’s key; enter the right one above"],
]);

function away() {
  throw Object.assign(new Error("The server does not answer. Is it still running?"), { isAway: true });
}

async function request(path, options) {
  const response = await fetch(path, options).catch(away);
  if (response.ok) return response;
  if (AWAY.includes(response.status)) away();
  const message = (await response.json().catch(() => null))?.error ?? `The server answered with status ${response.status}`;
  if (ABOUT_THE_KEY.has(message)) byId("key-form").hidden = false;
  const retryAfter = Number(response.headers.get("Retry-After"));
  throw Object.assign(new Error(ABOUT_THE_KEY.get(message) ?? message), { retryAfter });
}

// A long text takes its time, so no request has a deadline. It is given up when even /health stays silent.
async function watched(path, { signal, ...options }, read, patience = PULSE) {
  const ended = new AbortController();
  const end = () => ended.abort();
  let timer;
  async function checkPulse() {
    timer = setTimeout(end, patience);
    await fetch("health", { signal: ended.signal }).catch(() => {});
    clearTimeout(timer);
    if (!ended.signal.aborted) timer = setTimeout(checkPulse, PULSE);
  }
  timer = setTimeout(checkPulse, PULSE);
  signal?.addEventListener("abort", end);
  if (signal?.aborted) end();
  try {
    return await read(await request(path, { ...options, signal: ended.signal })).catch(away);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
    end();
  }
}

export const call = (path, options = {}, patience) => watched(path, options, (response) => response.json(), patience);

export function post(path, parameters, signal) {
  const body = JSON.stringify({ ...parameters, api_key: byId("key").value });
  return call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
}

export function upload(path, file, parameters) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ api_key: byId("key").value, ...parameters })) {
    body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  body.append("file", file);
  return call(path, { method: "POST", body }, 6 * PULSE); // To give up on a document loses more work.
}

// The page holds the file itself, so it can be saved after the server has stopped or has deleted its own copy.
export function download(address) {
  // Only the file's own name is used: the page knows its address better than a server behind a proxy does.
  return watched(`download_file/${address.split("/").pop()}`, {}, async (response) => {
    const [, plain, escaped] = response.headers.get("Content-Disposition").match(/filename="(.*)"|utf-8''(.*)/);
    return { href: URL.createObjectURL(await response.blob()), download: plain ?? decodeURIComponent(escaped) };
  });
}
