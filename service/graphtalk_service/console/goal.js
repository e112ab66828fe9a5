// The part of the form that holds one goal.

import { chip, fill, html } from "./dom.js";

const SLOTS_AT_FIRST = 2;

export class Goal {
  #domains;
  #select;
  #slots = html("div", { class: "slots" });
  #inform = [];
  #request = [];
  #book = null;

  /** `domains` is the answer of GET /console/goals. */
  constructor(domains, domain, remove) {
    this.#domains = domains;
    const options = Object.keys(domains).map((name) =>
      html("option", { value: name, selected: name === domain }, name),
    );
    this.#select = html("select", { "aria-label": "Domain", onchange: () => this.#offerSlots() }, options);
    const button = html("button", { type: "button", class: "link", onclick: () => remove(this) }, "Remove");
    const heading = html("div", { class: "heading" }, this.#select, button);
    this.element = html("div", { class: "goal", role: "group", "aria-label": "Goal" }, heading, this.#slots);
    this.#offerSlots();
  }

  get domain() {
    return this.#select.value;
  }

  focus() {
    this.#select.focus();
  }

  toJSON() {
    const inform = this.#inform.filter(isChecked).map(({ slot, input }) => [slot, input.value.trim() || null]);
    const request = this.#request.filter(isChecked).map(({ slot }) => slot);
    return { domain: this.domain, inform: Object.fromEntries(inform), request, book: isChecked({ box: this.#book }) };
  }

  #offerSlots() {
    const { inform, request, bookable } = this.#domains[this.domain];
    this.#inform = inform.map((slot, at) => informed(slot, at < SLOTS_AT_FIRST));
    this.#request = request.map((slot) => ({ slot, box: chip(slot, { type: "checkbox" }) }));
    this.#book = chip("Make a booking", { type: "checkbox" });
    const group = (title, slots, ...rest) =>
      html(
        "fieldset",
        {},
        html("legend", {}, title),
        html(
          "div",
          { class: "chips" },
          slots.map(({ box }) => box),
        ),
        rest,
      );
    fill(
      this.#slots,
      inform.length > 0 &&
        group(
          "The user gives",
          this.#inform,
          this.#inform.map(({ field }) => field),
        ),
      request.length > 0 && group("The user asks for", this.#request),
      bookable && this.#book,
    );
  }
}

const isChecked = ({ box }) => box.control.checked;

function informed(slot, checked) {
  const input = html("input", { placeholder: "Any from the tables", autocomplete: "off" });
  const field = html("label", { class: "slot", hidden: !checked }, html("span", {}, slot), input);
  const box = chip(slot, { type: "checkbox", checked, onchange: (event) => (field.hidden = !event.target.checked) });
  return { slot, box, field, input };
}
