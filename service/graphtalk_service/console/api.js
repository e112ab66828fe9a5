// Calls the service, and asks for a key when the service does. Paths are relative, so a proxy may add a prefix.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

const PATIENCE_SECONDS = 60;
const KEY_TITLES = { API: "This server needs its API key", KB: "Changing shared tables needs the KB key" };
const FOR_PROGRAMMERS = /\s--[a-z]|\b(GET|PUT|POST|PATCH|DELETE) \/|`graphtalk |Content-Type|Idempotency-Key/;

const keys = { API: recall("sessionStorage", "API key"), KB: recall("sessionStorage", "KB key") };
let asking = null;

export class Refusal extends Error {
  /** `status` is 0 where no answer came. */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export const kbPath = (name) => `kbs/${encodeURIComponent(name)}`;

/** Sends `json` or `file`. Gives the answer's `text`, its `body` if it is JSON, and the `milliseconds` that it took. */
export async function request(method, path, { json, file, headers = {}, seconds = PATIENCE_SECONDS } = {}) {
  const body = file ?? (json && JSON.stringify(json));
  const type = body !== undefined && { "Content-Type": json ? "application/json" : "application/octet-stream" };
  for (;;) {
    const began = performance.now();
    const key = (path.startsWith("kbs/") && keys.KB) || keys.API;
    const sent = { ...type, ...(key && { Authorization: `Bearer ${key}` }), ...headers };
    const [response, text] = await exchange(path, { method, body, headers: sent }, seconds);
    const milliseconds = performance.now() - began;
    const answer = text && /[/+]json\b(?!l)/.test(response.headers.get("Content-Type")) ? JSON.parse(text) : null;
    if (response.ok) return { body: answer, text, milliseconds };
    const detail = answer?.detail ?? `The server answered ${response.status}. Try again.`;
    if (response.status !== 401) throw new Refusal(response.status, forPerson(detail));
    await (asking ??= askForKey(detail.includes("KB key") ? "KB" : "API").finally(() => (asking = null)));
  }
}

export const get = async (path) => (await request("GET", path)).body;

/** Null where there is no such thing. */
export const find = (path) => get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/** The service words its remedies for a caller with flags and routes. A person in a browser has neither. */
export function forPerson(detail) {
  const sentences = detail
    .replace(/^graphtalk\.toml(, line \d+)?: /, "")
    .replace(/\bThe body\b/, "The file")
    .replaceAll("see GET /actions", "see Bookings")
    .replace(/,? or (pass|use) --[a-z].*?\.(?= [A-Z]|$)/g, ".")
    .split(/(?<=\.) (?=[A-Z])/);
  const plain = sentences.filter((sentence) => !FOR_PROGRAMMERS.test(sentence));
  return plain.join(" ") || "The server is not set up for that. Ask whoever runs it.";
}

async function exchange(path, options, seconds) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), seconds * 1000);
  try {
    const response = await fetch(path, { ...options, signal: patience.signal });
    return [response, await response.text()];
  } catch {
    const late = patience.signal.aborted;
    throw new Refusal(0, late ? "The server took too long to answer." : "The server did not answer. Is it running?");
  } finally {
    clearTimeout(timer);
  }
}

function askForKey(which) {
  const dialog = byId("key-dialog");
  byId("key-title").textContent = KEY_TITLES[which];
  byId("key-name").textContent = `${which} key`;
  byId("key-refused").hidden = !keys[which];
  byId("key").value = "";
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => dialog.open || reject(new Refusal(401, `${KEY_TITLES[which]}.`));
    byId("key-form").onsubmit = (event) => {
      event.preventDefault();
      keys[which] = byId("key").value.trim();
      remember("sessionStorage", `${which} key`, keys[which]);
      dialog.close();
      resolve();
    };
  });
}
