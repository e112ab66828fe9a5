// Rows of text in a table, with a filter and pages.

import { button, counted, fill, html } from "./dom.js";

const PAGE = 200;

/** Without case or accents, so that "cafe" finds "Café". */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const textOf = (cell) => (typeof cell === "string" ? cell : (cell.textContent ?? ""));

/** A row is a list of cells, of which the first is its heading. Strings and elements are searched, and numbers not. */
export function grid(noun, headers, rows) {
  let found = rows;
  let texts = null;
  let first = 0;
  const body = html("tbody", {});
  const heads = headers.map((header) => html("th", { scope: "col" }, header));
  const table = html("table", {}, html("thead", {}, html("tr", {}, heads)), body);
  const frame = html("div", { class: "rows", tabindex: 0, role: "group", "aria-label": `The ${noun}s` }, table);
  const count = html("p", { class: "count muted", role: "status" });
  const [back, on] = [button("Previous", () => turnTo(first - PAGE)), button("Next", () => turnTo(first + PAGE))];

  function turnTo(start) {
    if (start < 0 || (start > 0 && start >= found.length)) return;
    first = start;
    const last = Math.min(first + PAGE, found.length);
    const isPaged = found.length > PAGE;
    fill(body, found.slice(first, last).map(line));
    const range = isPaged && `${(first + 1).toLocaleString("en")} to ${last.toLocaleString("en")} of `;
    fill(count, range, counted(found.length, noun));
    Object.assign(back, { hidden: !isPaged, ariaDisabled: first === 0 });
    Object.assign(on, { hidden: !isPaged, ariaDisabled: last === found.length });
    frame.scrollTop = 0;
  }

  function oninput({ target }) {
    const wanted = folded(target.value.trim());
    texts ??= rows.map((cells) => folded(cells.map(textOf).join("\n")));
    found = rows.filter((_, at) => texts[at].includes(wanted));
    turnTo(0);
  }

  turnTo(0);
  const filter = html("input", { type: "search", "aria-label": `Filter ${noun}s`, placeholder: "Filter", oninput });
  return [html("div", { class: "filters" }, filter, html("div", { class: "buttons" }, count, back, on)), frame];
}

function line([heading, ...cells]) {
  const data = cells.map((cell) => html("td", { dir: "auto" }, html("div", {}, cell)));
  return html("tr", {}, html("th", { scope: "row" }, heading), data);
}
