// How one table was understood, as a form. Each change is saved to graphtalk.toml at once.

import { forPerson } from "./api.js";
import { byId, chip, field, fill, html, option, shortened } from "./dom.js";

const KINDS = {
  text: "Text",
  list: "Several values",
  flag: "Yes or no",
  quantity: "Number",
  scale: "Ordered levels",
  time: "Time of day",
  date: "Date",
  hours: "Days and hours",
  contact: "Contact details",
};
const DETAILS = ["date", "time", "people", "nights", "name", "phone", "email", "note"];
const USUAL_DETAILS = ["date", "time", "name", "phone"];

export const kindInWords = (kind) => KINDS[kind] ?? kind;

/** Null, which leaves a setting to be inferred, where nothing is listed. */
function listed(text) {
  const items = text.split(",").flatMap((item) => item.trim() || []);
  return items.length ? items : null;
}

/** Keeps `schema` up to date with what it saves. */
export function schemaForm(session, schema, name) {
  const table = () => schema.tables.find((each) => each.name === name);
  if (!table()) return html("p", { class: "muted" }, "The assistant does not use this table.");
  if (table().is_faq) return html("p", { class: "muted" }, "A FAQ. Each row answers questions like its own.");
  const painters = [];
  const notes = html("div", { class: "stack" });
  let queue = Promise.resolve();

  function paint() {
    for (const painter of painters) painter();
    const note = (text) => html("p", { class: "notice" }, forPerson(text));
    fill(notes, schema.notes.map(note));
  }

  /** In the order made, and each from the table as the one before left it. */
  function save(settingsOf) {
    const status = (look, text) => fill(byId("saved"), html("span", { class: `notice ${look}` }, text));
    status("", "Saving…");
    const mine = (queue = queue.then(async () => {
      let outcome = ["done", "Saved. The next message uses it."];
      try {
        await session.configure({ tables: { [name]: settingsOf(table()) } });
        Object.assign(schema, await session.schema());
      } catch (error) {
        outcome = ["error", `Not saved. ${error.message}`];
      }
      if (mine === queue || outcome[0] === "error") status(...outcome);
      if (mine === queue) paint();
    }));
  }

  /** Ties a control to a setting. `read` gives its value, and `write` the settings for a new one. */
  function bound(control, read, write) {
    const property = control.type === "checkbox" ? "checked" : "value";
    let isBeingTyped = false;
    control.addEventListener("input", () => (isBeingTyped = true));
    control.addEventListener("change", () => {
      const value = control[property];
      isBeingTyped = false;
      save((now) => write(value, now));
    });
    painters.push(() => isBeingTyped || (control[property] = read()));
    return control;
  }

  function shownIf(condition, element) {
    painters.push(() => (element.hidden = !condition()));
    return element;
  }

  function checkbox(label, read, write) {
    const box = chip(label, { type: "checkbox" });
    bound(box.firstChild, read, write);
    return box;
  }

  const text = (placeholder) => html("input", { placeholder, autocomplete: "off", dir: "auto" });
  const select = (options) => html("select", {}, options);
  const toggled = (items, item, isIn) => [...items.filter((other) => other !== item), ...(isIn ? [item] : [])];

  function columnCard({ header, examples }) {
    const column = () => table().columns.find((each) => each.header === header);
    const set = (setting, value) => ({ [setting]: { [header]: value } });
    const kinds = select(schema.kinds.map((kind) => option(kindInWords(kind), kind)));
    const setKind = (kind) => ({ ...set("kinds", kind), ...set("units", null), ...set("levels", null) });
    const setIgnored = (isIgnored, { columns }) => {
      const ignored = columns.filter((each) => each.ignored).map((each) => each.header);
      return { ignored: toggled(ignored, header, isIgnored) };
    };
    const list = (label, setting, placeholder) =>
      field(
        label,
        bound(
          text(placeholder),
          () => column()[setting].join(", "),
          (value) => set(setting, listed(value)),
        ),
      );
    const unit = bound(
      text("None"),
      () => column().unit,
      (value) => set("units", value.trim()),
    );
    const settings = html(
      "div",
      { class: "settings" },
      field(
        "Kind",
        bound(kinds, () => column().kind, setKind),
      ),
      shownIf(() => column().kind === "quantity", field("Unit", unit)),
      shownIf(() => column().kind === "scale", list("Levels, lowest first", "levels", "low, middle, high")),
      list("People call it", "labels", "price, cost"),
    );
    return html(
      "div",
      { class: "column", role: "group", "aria-label": header },
      html(
        "div",
        { class: "heading" },
        html("b", { dir: "auto" }, header),
        checkbox("Ignore", () => column().ignored, setIgnored),
      ),
      html("p", { class: "muted", dir: "auto" }, shortened(examples.join(" · "), 70)),
      shownIf(() => !column().ignored, settings),
      shownIf(() => column().ignored, html("p", {}, "Never searched or told.")),
    );
  }

  const detailBox = (detail) =>
    checkbox(
      detail,
      () => table().booking.includes(detail),
      (isAsked, { booking }) => ({ booking: toggled(booking, detail, isAsked) }),
    );
  const details = [...new Set([...DETAILS, ...table().booking])].map(detailBox);
  const asked = html("div", { class: "chips", role: "group", "aria-label": "Details" }, "asking for", details);
  const isBookable = () => table().booking.length > 0;
  const label = bound(
    text(),
    () => table().label,
    (value) => ({ label: value.trim() || null }),
  );
  const key = bound(
    select(table().columns.map(({ header }) => option(header))),
    () => table().key,
    (header) => ({ key: header }),
  );
  const form = [
    html("div", { class: "settings" }, field("One row is called", label), field("The column that names a row", key)),
    html(
      "div",
      { class: "chips" },
      checkbox("Can be booked", isBookable, (isOn) => ({ booking: isOn ? USUAL_DETAILS : [] })),
      shownIf(isBookable, asked),
    ),
    notes,
    html("div", { class: "column-cards" }, table().columns.map(columnCard)),
  ];
  paint();
  return form;
}
