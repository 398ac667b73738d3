// The only ways in which the page makes content. Strings become text nodes, and never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function sentence(message) {
  const plain = message.replace(/^(Invalid request|Slowdown): /, "");
  const capitalised = plain.replace(/^\p{Ll}+\s/u, (word) => word[0].toUpperCase() + word.slice(1));
  return /[.!?…]$/.test(capitalised) ? capitalised : `${capitalised}.`;
}

// What stands between backticks is a command to type.
export const message = (text) => sentence(text).split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

let telling;

// Good news, which goes away by itself.
export function tell(news) {
  byId("news").textContent = news;
  clearTimeout(telling);
  telling = setTimeout(() => (byId("news").textContent = ""), 4000);
}

export const warningItems = (warnings = []) => warnings.map((warning) => element("li", {}, inPlainWords(warning)));

// The server's warnings are written for the command line, whose users know what a beam search is.
function inPlainWords(warning) {
  return sentence(
    warning
      .replace(/; used (another hypothesis|a hypothesis from a wider search)/, ", so this is its next best try")
      .replace("; translated around it", ", so the words around it were translated separately")
      .replace("; found nothing better", ", and found nothing better, so check the translation")
      .replace("no model is direct; translated", "there is no model for this pair, so it was translated"),
  );
}
