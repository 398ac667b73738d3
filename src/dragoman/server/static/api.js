// Calls to the server. Paths are relative, so the page also works under a proxy's sub-path.

import { byId } from "./elements.js";

const AWAY = [502, 503]; // what a proxy says for a server that is down, and what one says while it stops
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

export const call = async (path, options) => (await request(path, options)).json().catch(away);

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
  return call(path, { method: "POST", body });
}

// The page holds the file itself, so it can be saved after the server has stopped or has deleted its own copy.
export async function download(address) {
  // Only the file's own name is used: the page knows its address better than a server behind a proxy does.
  const response = await request(`download_file/${address.split("/").pop()}`);
  const [, plain, escaped] = response.headers.get("Content-Disposition").match(/filename="(.*)"|utf-8''(.*)/);
  return { href: URL.createObjectURL(await response.blob().catch(away)), download: plain ?? decodeURIComponent(escaped) };
}
