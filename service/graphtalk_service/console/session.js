// One conversation, with its model and its tables. The tab keeps a copy, which outlives a reload and the server's own.

import { find, get, kbPath, request } from "./api.js";
import { upload } from "./files.js";
import { recall, remember } from "./storage.js";

const KEPT_TURNS = 200;
const KEPT_EXPLANATIONS = 20;

export class Session {
  static current = null;

  id = null;
  /** The corrections to `file`, as graphtalk.toml. */
  config = "";
  /** `{text, key}`, then with its `answer` or `refusal`. */
  turns = [];
  notes = [];
  #contents = null;
  #reviving = null;

  /** `model` is an entry of GET /models. `file`, from `readFile`, stands in for the shared `kb`. */
  static async start({ model, kb, file, config = "" }) {
    const session = Object.assign(new Session(), { model, kb: file ? null : kb, file, config });
    await session.#create();
    return session;
  }

  /** The one that this tab had before it was reloaded, if any. */
  static recalled() {
    const saved = JSON.parse(recall("sessionStorage", "chat"));
    const file = JSON.parse(recall("sessionStorage", "file"));
    return saved && (saved.kb || file) ? Object.assign(new Session(), saved, { file: saved.kb ? null : file }) : null;
  }

  /** Makes this the tab's conversation. */
  adopt() {
    Session.current = this;
    remember("sessionStorage", "file", JSON.stringify(this.file ?? null));
    this.save();
  }

  save() {
    if (this !== Session.current) return;
    const brief = (turn) => ({ ...turn, answer: turn.answer && { ...turn.answer, explanation: null } });
    const older = this.turns.slice(-KEPT_TURNS, -KEPT_EXPLANATIONS).map(brief);
    const turns = [...older, ...this.turns.slice(-KEPT_EXPLANATIONS)];
    remember("sessionStorage", "chat", JSON.stringify({ ...this, file: null, turns }));
  }

  get path() {
    return `sessions/${this.id}`;
  }

  /** Where its tables are configured. */
  get base() {
    return this.file ? this.path : kbPath(this.kb);
  }

  /** Where the server has forgotten the session, makes another with the same tables and corrections. */
  revive() {
    const check = async () => (await find(this.path)) ?? this.#create();
    return (this.#reviving ??= check().finally(() => (this.#reviving = null)));
  }

  /** A retry with the same `key` books nothing twice. */
  async say({ text, key }) {
    // A turn would itself create a missing session, on the default tables.
    await this.revive();
    const json = { text, explain: true, model: this.model.name, kb: this.kb };
    const headers = { "Idempotency-Key": key };
    const { body, milliseconds } = await request("POST", `${this.path}/turn`, { json, headers });
    return { ...body, milliseconds };
  }

  /** `{version, tables}`, fetched again unless the copy in hand has this version. */
  async contents(version = null) {
    if (this.#contents?.version !== version) {
      await this.revive();
      this.#contents = await get(`${this.path}/kb`);
    }
    return this.#contents;
  }

  async schema() {
    await this.revive();
    return get(`${this.base}/schema`);
  }

  /** `patch` is a merge patch on graphtalk.toml. */
  async configure(patch) {
    await this.revive();
    await request("PATCH", `${this.base}/config`, { json: patch });
    await this.keepConfig();
  }

  async keepConfig() {
    if (this.file) this.config = (await request("GET", `${this.path}/config`)).text;
    this.save();
  }

  async #create() {
    const { body } = await request("POST", "sessions", { json: { model: this.model.name, kb: this.kb } });
    const path = `sessions/${body.session_id}`;
    try {
      if (this.file) this.notes = (await upload(`${path}/kb`, this.file)).notes;
      if (this.file && this.config) await this.#restoreConfig(path);
    } catch (error) {
      request("DELETE", path).catch(() => {}); // It expires in any case.
      throw error;
    }
    this.id = body.session_id;
    this.save();
  }

  async #restoreConfig(path) {
    try {
      await request("PUT", `${path}/config`, { file: this.config });
    } catch (error) {
      if (error.status !== 422) throw error;
      this.config = "";
      this.notes.unshift(`Your earlier corrections do not fit this file, so none is in force: ${error.message}`);
    }
  }
}
