// What a turn did, apart from speaking: its lookups, its actions, and the action that it proposes.

import { counted, html } from "./dom.js";

const SIGNS = { min: "≥", max: "≤", above: ">", below: "<", not: "≠", any: "=" };
const NOUNS = { book: "Booking", change: "Change", cancel: "Cancellation", check: "Check" };
const CONFIRMED = { book: "Booked", change: "Changed", cancel: "Cancelled", check: "Available" };

export function lookupLine({ table, where, matches, order }) {
  const conditions = Object.entries(where).flatMap(conditionsOf);
  return html(
    "p",
    { class: "lookup" },
    html("span", {}, "Looked up ", html("b", {}, table)),
    conditions.map((condition) => html("code", {}, condition)),
    order && html("code", {}, `by ${order.column}, ${order.direction}`),
    html("span", {}, counted(matches, "match", "matches")),
  );
}

export const conditionsOf = ([column, wanted]) => worded(wanted).map((is) => `${column} ${is}`);

/** An action does not say which column names its row. */
export function nameOf(item) {
  const cells = Object.values(item ?? {});
  return item?.name ?? item?.Name ?? cells.find((cell) => /\p{L}/u.test(cell)) ?? cells[0];
}

function worded(wanted) {
  if (typeof wanted !== "object") return [`= ${wanted}`];
  const plain = (value) => (typeof value === "object" ? `(${worded(value).join(", ")})` : value);
  return Object.entries(wanted).map(
    ([sign, value]) => `${SIGNS[sign] ?? sign} ${[value].flat().map(plain).join(" or ")}`,
  );
}

export const actionCard = (action) => card(action, `booking ${action.status}`, outcomeOf(action));

export const proposalCard = (action) => card(action, "proposal", `${NOUNS[action.type]} awaits a yes`);

function outcomeOf({ type, status }) {
  if (status === "confirmed") return CONFIRMED[type];
  if (status === "refused" && type === "check") return "Not available";
  return `${NOUNS[type]} ${status === "unknown" ? "outcome unknown" : status}`;
}

function card({ table, item, details, facts, reference, alternatives }, look, title) {
  const fields = Object.entries({ ...details, ...facts, ...(reference && { reference }) });
  const offered = alternatives.map((other) => ["instead", Object.values(other).join(", ")]);
  const name = nameOf(item);
  return html(
    "div",
    { class: look },
    html("p", {}, html("b", {}, title), ` ${table}`, name && `, ${name}`),
    html(
      "dl",
      {},
      [...fields, ...offered].map(([field, value]) => html("div", {}, html("dt", {}, field), html("dd", {}, value))),
    ),
  );
}
