// One conversation on the server, with its model and its tables.

import { Refusal, get, request } from "./api.js";

// The server's limit. It hangs up on a longer body, and a browser then shows no reason.
const MOST_FILE_BYTES = 2 * 2 ** 20;

export class Session {
  turns = 0;
  #contents = null;

  /** `model` is an entry of GET /models. `file`, from `readFile`, stands in for the shared `kb`. */
  static async start({ model, kb, file }) {
    const { body } = await request("POST", "sessions", { json: { model: model.name, kb: file ? null : kb } });
    const session = Object.assign(new Session(), { path: `sessions/${body.session_id}`, model, kb, file });
    if (file) session.upload = await session.#put(file);
    return session;
  }

  /** A retry with the same `key` books nothing twice. */
  async say(text, key) {
    const json = { text, explain: true, model: this.model.name, kb: this.file ? null : this.kb };
    const headers = { "Idempotency-Key": key };
    const { body, milliseconds } = await request("POST", `${this.path}/turn`, { json, headers });
    const hadExpired = body.turn <= this.turns || Boolean(this.file && body.kb_version !== this.upload.version);
    this.turns = body.turn;
    return { ...body, milliseconds, hadExpired };
  }

  /** `{version, tables}`, fetched again unless the copy in hand has this version. */
  async contents(version = null) {
    if (this.#contents?.version !== version) this.#contents = await get(`${this.path}/kb`);
    return this.#contents;
  }

  async #put({ name, bytes }) {
    // A workbook's or a JSON file's tables have names of their own.
    const stem = /^(.+?)(_db)?\.(csv|tsv|tab|txt|jsonl|ndjson|triples)(\.gz)?$/i.exec(name)?.[1];
    const query = stem ? `?table=${encodeURIComponent([...stem].slice(0, 100).join(""))}` : "";
    try {
      return (await request("PUT", `${this.path}/kb${query}`, { file: bytes })).body;
    } catch (error) {
      request("DELETE", this.path).catch(() => {}); // It expires in any case.
      throw error;
    }
  }
}

/** A copy of a file, for each new chat to upload again. */
export async function readFile(file) {
  if (file.size > MOST_FILE_BYTES) {
    throw new Refusal(413, "It is over 2 MiB. Serve a larger one with --kb, or upload it to PUT /kbs/{name}.");
  }
  try {
    return { name: file.name, bytes: await file.arrayBuffer() };
  } catch {
    throw new Refusal(422, "It cannot be read. If it is a folder, choose one of its files.");
  }
}
