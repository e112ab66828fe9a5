// Example first messages, made from the rows so that they suit any tables.

import { shortened } from "./dom.js";
import { headerOf, rowsOf } from "./matching.js";

const MOST = 4;
const LONGEST_VALUE = 60;
const PATTERNS = [
  ["restaurant", "I'd like a {food} restaurant in the {area}"],
  ["hotel", "I need a {pricerange} {type} in the {area}"],
  ["attraction", "Is there a {type} in the {area}?"],
  ["train", "I need a train from {departure} to {destination} on {day} after 09:00"],
  ["restaurant", "Can you recommend a {food} restaurant?"],
  ["restaurant", "What is the phone number of {name}?"],
  ["hotel", "What is the address of {name}?"],
  ["attraction", "What is the address of {name}?"],
];

/** With no `tables`, as when they are too large to fetch for this, the openers quote no row. */
export function openers(model, tables) {
  const known = Object.keys(model.tables);
  const takesAny = !known.length;
  const fitted = PATTERNS.filter(([table]) => tables && (takesAny || known.includes(table)))
    .map(([table, pattern], number) => {
      const rows = takesAny ? (tables[table] ?? []) : rowsOf(tables, model, table);
      return filled(pattern, rows[number % rows.length] ?? {});
    })
    .filter(Boolean);
  const general = takesAny ? aboutAny(tables ?? {}) : known.map((table) => `I'm looking for a ${table}`);
  const texts = fitted.length ? fitted : general;
  return texts.slice(0, MOST).map((text) => text.replace(/\ba (?=[aeio])/gi, "an "));
}

/** A FAQ's first question; for another table, one about its first row. */
function aboutAny(tables) {
  const asked = Object.values(tables).map(([row = {}]) => {
    if (headerOf(row, "answer") && headerOf(row, "question")) return row[headerOf(row, "question")];
    const name = row[headerOf(row, "name")] ?? Object.values(row).find((cell) => /^\D+$/.test(cell));
    return name && `Tell me about ${shortened(name, LONGEST_VALUE)}`;
  });
  return [...asked.filter(Boolean), "What can you help me with?"];
}

function filled(pattern, row) {
  const values = [];
  const text = pattern.replace(/\{(\w+)\}/g, (_, column) => {
    const header = headerOf(row, column);
    values.push(header);
    return header ? shortened(row[header], LONGEST_VALUE) : "";
  });
  return values.every(Boolean) ? text : null;
}
