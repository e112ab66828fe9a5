// The tables that the conversation answers from: how each was understood, and its rows.

import { request } from "./api.js";
import { byId, chip, fill, html } from "./dom.js";
import { download } from "./files.js";
import { grid } from "./grid.js";
import { describedIn } from "./matching.js";
import { report } from "./notice.js";
import { schemaForm } from "./schema.js";
import { Session } from "./session.js";

let chosen = null;

byId("download-config").addEventListener("click", () => downloadConfig(Session.current).catch(report));

async function downloadConfig(session) {
  await session.revive();
  download("graphtalk.toml", (await request("GET", `${session.base}/config?inferred=true`)).text);
}

export async function showTables(session) {
  for (const id of ["table-names", "schema", "rows", "saved"]) fill(byId(id));
  const known = Object.entries(session.model.tables);
  const entry = ([table, columns]) => [html("dt", {}, table), html("dd", {}, columns.join(", "))];
  fill(byId("known-columns"), known.map(entry));
  byId("known-columns").parentElement.hidden = !known.length;
  byId("understood").hidden = byId("download-config").hidden = known.length > 0;
  byId("publish").hidden = !session.file;
  fill(
    byId("tables-source"),
    session.file
      ? `${session.file.name}, which only this chat uses. Publish shares it as it stands.`
      : `The shared tables “${session.kb}”. A correction here reaches everyone who uses them, at once.`,
  );
  const [{ tables }, schema] = await Promise.all([session.contents(), known.length ? null : session.schema()]);
  if (session !== Session.current) return;
  const names = Object.keys(tables);
  const choose = (name) => {
    chosen = name;
    const columns = columnsOf(tables[name]);
    const cells = (row, at) => [at, ...columns.map((column) => (Object.hasOwn(row, column) ? row[column] : ""))];
    fill(byId("rows"), grid("row", ["row", ...columns], tables[name].map(cells)));
    fill(byId("schema"), schema && schemaForm(session, schema, describedIn(schema, name, tables[name])?.name));
  };
  const first = names.includes(chosen) ? chosen : names[0];
  const choice = (name) =>
    chip(name, { type: "radio", name: "table", checked: name === first, onchange: () => choose(name) });
  fill(byId("table-names"), names.map(choice));
  choose(first);
}

/** A row leaves out its empty cells, so the fullest row gives the order. */
function columnsOf(rows) {
  const headers = rows.map(Object.keys);
  const fullest = headers.reduce((best, next) => (next.length > best.length ? next : best), []);
  return [...new Set([...fullest, ...headers.flat()])];
}
