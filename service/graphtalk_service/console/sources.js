// Where each value in a response came from.

import { fill, html } from "./dom.js";
import { cellOf, describedIn } from "./matching.js";

const ORIGINS = { user: "from the user", count: "the number of matches", action: "from the booking" };

export function describeSource({ source, table, column, row }) {
  if (source !== "kb") return ORIGINS[source];
  return row === null ? `${table}, ${column} of the matches` : `${table}, row ${row}, ${column}`;
}

/** Lists the sources at once, and shows those that are cells within their rows when the tables have come. */
export function sources(session, answer, chosen) {
  if (!answer.entities.length) return html("p", { class: "muted" }, "This response quotes no value.");
  const place = html("div", { class: "sources" }, listed(answer.entities, chosen));
  if (answer.entities.some(isCell)) {
    Promise.all([session.contents(answer.kb_version), session.schema()]).then(
      ([contents, schema]) => fill(place, inRows(contents, schema, answer, chosen)),
      (error) => place.append(html("p", { class: "muted" }, error.message)),
    );
  }
  return place;
}

const isCell = (entity) => entity.source === "kb" && entity.row !== null;

function inRows({ version, tables }, schema, { entities, kb_version }, chosen) {
  if (version !== kb_version) {
    return [listed(entities, chosen), html("p", { class: "muted" }, "The tables have changed since this turn.")];
  }
  const rows = new Map();
  const others = [];
  for (const entity of entities) {
    const cell = isCell(entity) && cellOf(tables, entity);
    if (!cell) others.push(entity);
    else rows.set(cell.row, [...(rows.get(cell.row) ?? []), { ...cell, entity }]);
  }
  const card = (quoted) => rowCard(quoted, describedIn(schema, quoted[0].table, tables[quoted[0].table]), chosen);
  return [[...rows.values()].map(card), listed(others, chosen)];
}

function rowCard(quoted, { columns }, chosen) {
  const [{ table, row, entity }] = quoted;
  const shown = Object.entries(row).filter(([header]) => !columns.find((each) => each.header === header)?.ignored);
  const cells = shown.map(([header, text]) => {
    const quotes = quoted.filter((cell) => cell.header === header);
    const look = quotes.some((cell) => cell.entity === chosen) ? "chosen" : null;
    return html(
      "div",
      { class: look },
      html("dt", {}, header),
      html("dd", {}, quotes.length ? html("mark", {}, text) : text),
    );
  });
  return html("figure", { class: "row" }, html("figcaption", {}, `${table}, row ${entity.row}`), html("dl", {}, cells));
}

function listed(entities, chosen) {
  const item = (entity) =>
    html(
      "li",
      { class: entity === chosen ? "chosen" : null },
      html("span", { class: `value ${entity.source}` }, entity.text),
      html("span", { class: "muted" }, ` ${describeSource(entity)}`),
    );
  return entities.length > 0 && html("ul", {}, entities.map(item));
}
