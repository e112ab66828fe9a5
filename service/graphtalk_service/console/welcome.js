// What an empty chat shows: each table with how its columns were understood, and some first messages.

import { sender } from "./chat.js";
import { byId, counted, fill, html } from "./dom.js";
import { kindInWords } from "./schema.js";
import { Session } from "./session.js";

const MOST_COLUMNS = 12;

export async function showWelcome(session) {
  if (session.turns.length) return;
  const { tables, openers } = await session.schema();
  if (session !== Session.current) return;
  const isUnderstood = session.file && !Object.keys(session.model.tables).length;
  const holding = ({ name, rows, is_faq, columns }) =>
    html(
      "li",
      {},
      html("span", { class: "holding" }, `${name}, ${counted(rows, is_faq ? "question" : "row")}`),
      isUnderstood && !is_faq && html("div", { class: "chips" }, summary(columns)),
    );
  fill(byId("holdings"), tables.map(holding));
  fill(byId("openers"), openers.map(sender));
  byId("check-columns").hidden = !isUnderstood;
}

function summary(columns) {
  const tag = ({ header, kind, unit, ignored }) => {
    const told = ignored ? "ignored" : `${kindInWords(kind).toLowerCase()}${unit ? `, in ${unit}` : ""}`;
    return html("span", { class: "tag" }, html("b", {}, header), ` ${told}`);
  };
  const rest = columns.length - MOST_COLUMNS;
  return [columns.slice(0, MOST_COLUMNS).map(tag), rest > 0 && `and ${rest} more`];
}
