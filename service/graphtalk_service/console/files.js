// Spreadsheets on their way to the server, and files on their way to the user.

import { Refusal, request } from "./api.js";
import { html } from "./dom.js";

// The server's limit. It hangs up on a longer body, and a browser then shows no reason.
const MOST_FILE_BYTES = 2 * 2 ** 20;

/** `{name, bytes}`, a copy for each new chat to upload again. The bytes are in a string, which a tab can store. */
export async function readFile(file) {
  if (file.size > MOST_FILE_BYTES) {
    const remedy = "Save a copy with fewer rows, or ask whoever runs the server to load the whole file.";
    throw new Refusal(413, `It is over 2 MiB. ${remedy}`);
  }
  try {
    const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte));
    return { name: file.name, bytes: bytes.join("") };
  } catch {
    throw new Refusal(422, "It cannot be read. If it is a folder, choose one of its files.");
  }
}

/** Gives the server's receipt. */
export async function upload(path, { name, bytes }) {
  // A workbook's or a JSON file's tables have names of their own.
  const stem = /^(.+?)(_db)?\.(csv|tsv|tab|txt|jsonl|ndjson|triples)(\.gz)?$/i.exec(name)?.[1];
  const query = stem ? `?table=${encodeURIComponent([...stem].slice(0, 100).join(""))}` : "";
  const file = Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
  return (await request("PUT", path + query, { file })).body;
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
