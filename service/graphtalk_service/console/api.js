// Calls the service, and asks for the API key when the service does. Paths are relative, so a proxy may add a prefix.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

let key = recall("sessionStorage", "key");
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

/** Sends `json` or `file`. Gives the answer's `body`, and the `milliseconds` that it took. */
export async function request(method, path, { json, file, headers = {} } = {}) {
  const body = file ?? (json && JSON.stringify(json));
  const type = body && { "Content-Type": file ? "application/octet-stream" : "application/json" };
  for (;;) {
    const began = performance.now();
    const authorization = key && { Authorization: `Bearer ${key}` };
    const [response, text] = await exchange(path, { method, body, headers: { ...type, ...authorization, ...headers } });
    const milliseconds = performance.now() - began;
    if (response.ok) return { body: text && JSON.parse(text), milliseconds };
    if (response.status !== 401) throw new Refusal(response.status, detailOf(response, text));
    await (asking ??= askForKey().finally(() => (asking = null)));
  }
}

export const get = async (path) => (await request("GET", path)).body;

async function exchange(path, options) {
  try {
    const response = await fetch(path, options);
    return [response, await response.text()];
  } catch {
    throw new Refusal(0, "The server did not answer. Check that it is running.");
  }
}

function detailOf(response, text) {
  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  return isProblem ? JSON.parse(text).detail : `The server answered ${response.status}. Try again.`;
}

function askForKey() {
  const dialog = byId("key-dialog");
  byId("key-refused").hidden = !key;
  byId("key").value = "";
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => dialog.open || reject(new Refusal(401, "This server needs its API key."));
    byId("key-form").onsubmit = (event) => {
      event.preventDefault();
      key = byId("key").value.trim();
      remember("sessionStorage", "key", key);
      dialog.close();
      resolve();
    };
  });
}
