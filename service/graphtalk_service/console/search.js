// The searches that a turn ran: each condition, whether it was carried over, and the matches.

import { conditionsOf } from "./cards.js";
import { counted, html } from "./dom.js";

/** `earlier` are the answers that the server remembered when it gave this one. */
export function searches(answer, earlier) {
  if (!answer.lookups.length) {
    const text = answer.fallback ? "Nothing was searched for." : "This turn needed no new search.";
    return html("p", { class: "muted" }, text);
  }
  const before = earlier.flatMap(({ lookups }) => lookups.flatMap(({ where }) => Object.entries(where)));
  const conditions = new Set(before.flatMap(conditionsOf));
  return answer.lookups.map((lookup) => search(lookup, answer, conditions));
}

function search({ table, where, matches, order }, { explanation, entities }, before) {
  const lines = Object.entries(where).flatMap((entry) => {
    const words = wordsFor(entry[0], explanation);
    return conditionsOf(entry).map((condition) => {
      const origin = words ?? (before.has(condition) ? "carried over from earlier" : "from this message");
      return line(condition, origin);
    });
  });
  // A response leads with a row's name.
  const cells = entities.filter((entity) => entity.source === "kb" && entity.table === table && entity.row !== null);
  const named = [...Map.groupBy(cells, (entity) => entity.row).values()].map(([first]) => first.text);
  const found = html("p", {}, html("b", {}, counted(matches, "match", "matches")), ` in ${table}`);
  if (matches && named.length) found.append(`. The answer gives ${named.join(", ")}.`);
  const sorting = order && line(`by ${order.column}`, order.direction);
  return html("div", { class: "search" }, html("ul", {}, lines.length ? lines : line("every row", ""), sorting), found);
}

const line = (condition, origin) =>
  html("li", {}, html("code", {}, condition), html("span", { class: "muted" }, ` ${origin}`));

/** Null unless this message spoke of the column. */
function wordsFor(column, explanation) {
  const span = explanation?.spans?.find((each) => each.column === column);
  if (span) return `from “${span.text}”`;
  const isSet = ({ token }) => /^<(is|min|max|like|yes|no):/.test(token) && token.endsWith(`:${column}>`);
  return explanation?.attention.some(isSet) ? "from this message" : null;
}
