// The three ways to mend a turn from the review list, and the answer that it would get now.

import { get, kbPath, randomId, request } from "./api.js";
import { chip, field, fill, html, option } from "./dom.js";
import { describedIn } from "./matching.js";
import { Session } from "./session.js";

const MOST_VALUES = 2000;
const GONE = "That chat had a file of its own, and the server has forgotten both. Publish a file to keep its mends.";

const input = (name, attributes) =>
  html("input", { name, required: true, autocomplete: "off", dir: "auto", ...attributes });

/** By the route that adds one: what it is called, and its fields. */
const WAYS = {
  faq: {
    title: "Add a FAQ",
    fields: async (_, entry) => [
      field("Question", input("question", { value: entry.text })),
      field("Answer", html("textarea", { name: "answer", required: true, rows: 3, dir: "auto" })),
    ],
  },
  aliases: {
    title: "Add an alias",
    async fields(base, entry) {
      const paths = [entry.kb === null ? `${base}/kb` : base, `${base}/schema`];
      const [{ tables }, schema] = await Promise.all(paths.map(get));
      const cells = Object.entries(tables).flatMap(([name, rows]) => {
        const { columns, is_faq } = describedIn(schema, name, rows);
        const searched = columns.filter((column) => !column.ignored && !is_faq);
        return searched.flatMap(({ header }) => rows.flatMap((row) => (Object.hasOwn(row, header) ? row[header] : [])));
      });
      const values = [...new Set(cells.filter((cell) => cell.length < 60 && /\p{L}/u.test(cell)))];
      const id = `values-${randomId()}`;
      const options = values.slice(0, MOST_VALUES).map((value) => option(value));
      return [
        field("When people say", input("alias", { placeholder: "Their word for it" })),
        field("They mean the value", input("value", { list: id, placeholder: "As the table has it" })),
        html("datalist", { id }, options),
      ];
    },
  },
  labels: {
    title: "Add a column’s label",
    async fields(base) {
      const { tables } = await get(`${base}/schema`);
      const options = tables
        .filter((table) => !table.is_faq)
        .flatMap(({ name, columns }) =>
          columns
            .filter((column) => !column.ignored)
            .map(({ header }) => option(`${header} (${name})`, JSON.stringify({ table: name, column: header }))),
        );
      return [
        field("When people say", input("label", { placeholder: "Their word for it" })),
        field("They mean the column", html("select", { name: "place" }, options)),
      ];
    },
  },
};

export function mending(entry) {
  const base = entry.kb === null ? `sessions/${encodeURIComponent(entry.session_id)}` : kbPath(entry.kb);
  const form = html("form", { class: "settings" });
  const outcome = html("div", { class: "outcome turn", role: "status" });
  const fail = (error) =>
    html("p", { class: "notice error" }, error.status === 404 && entry.kb === null ? GONE : error.message);
  let chosen = null;

  async function choose(way) {
    chosen = way;
    fill(form);
    try {
      const fields = await WAYS[way].fields(base, entry);
      if (way === chosen) fill(form, fields, html("button", { type: "submit", class: "primary" }, "Add"));
    } catch (error) {
      fill(outcome, fail(error));
    }
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { place = "{}", ...given } = Object.fromEntries(new FormData(form));
    fill(outcome, html("p", { class: "muted" }, "Adding…"));
    let added = null;
    try {
      await request("POST", `${base}/config/${chosen}`, { json: { ...given, ...JSON.parse(place) } });
      added = html("p", {}, html("b", {}, "Added."));
      if (base === Session.current?.base) await Session.current.keepConfig();
      fill(outcome, added, await rehearsal(entry));
    } catch (error) {
      fill(outcome, added, fail(error));
    }
  });

  const name = randomId();
  const ways = Object.entries(WAYS).map(([way, { title }]) =>
    chip(title, { type: "radio", name, onchange: () => choose(way) }),
  );
  return [html("div", { class: "chips", role: "radiogroup", "aria-label": "Mend it" }, ways), form, outcome];
}

async function rehearsal({ session_id, kb, earlier, text }) {
  const { body } = await request("POST", "console/rehearsal", { json: { session_id, kb, earlier, text } });
  if (body.action) return [html("p", {}, `The assistant would now ${body.action.type} at once. Nothing was booked.`)];
  const lead = body.reply.fallback ? "It still does not understand, and answers:" : "The assistant now answers:";
  return [html("p", {}, lead), html("p", { class: "bubble assistant", dir: "auto" }, body.reply.response)];
}
