// Calls to the server. Paths are relative, so the page also works under a proxy's sub-path.

import { byId } from "./elements.js";

export async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const message = answer?.error ?? `The server answered with status ${response.status}`;
  const error = new Error(message.includes("operator to get an API key") ? "Enter the server’s key above" : message);
  throw Object.assign(error, { retryAfter: Number(response.headers.get("Retry-After")) });
}

export function translateText(parameters, signal) {
  const body = JSON.stringify({ ...parameters, api_key: byId("key").value });
  return call("translate", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
}

export function translateFile(file, { source, target, glossary }) {
  const body = new FormData();
  const fields = { api_key: byId("key").value, source, target, glossary: JSON.stringify(glossary), file };
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return call("translate_file", { method: "POST", body });
}
