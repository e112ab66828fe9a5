// The rows that the conversation answers from.

import { byId, chip, counted, fill, html } from "./dom.js";

const MOST_ROWS = 200;

let shown = { name: null, rows: [], columns: [] };

byId("filter").addEventListener("input", showRows);

export async function showTables(session) {
  const known = Object.entries(session.model.tables);
  const entry = ([table, columns]) => [html("dt", {}, table), html("dd", {}, columns.join(", "))];
  fill(byId("known-columns"), known.map(entry));
  byId("known-columns").parentElement.hidden = !known.length;
  const { tables } = await session.contents();
  const names = Object.keys(tables);
  const first = names.includes(shown.name) ? shown.name : names[0];
  const choose = (name) => {
    shown = { name, rows: tables[name], columns: columnsOf(tables[name]) };
    showRows();
  };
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

function showRows() {
  const { rows, columns } = shown;
  const wanted = byId("filter").value.trim().toLowerCase();
  const holdsIt = (row) => !wanted || Object.values(row).some((cell) => cell.toLowerCase().includes(wanted));
  const found = [...rows.entries()].filter(([, row]) => holdsIt(row));
  const line = ([number, row]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, number),
      columns.map((column) => html("td", { dir: "auto" }, Object.hasOwn(row, column) && row[column])),
    );
  const head = html(
    "tr",
    {},
    ["row", ...columns].map((column) => html("th", { scope: "col" }, column)),
  );
  fill(
    byId("rows"),
    html("table", {}, html("thead", {}, head), html("tbody", {}, found.slice(0, MOST_ROWS).map(line))),
  );
  const total = counted(found.length, "row");
  fill(byId("row-count"), found.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${total}` : total);
}
