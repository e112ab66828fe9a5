// The one message that stands above every view.

import { byId, fill, html } from "./dom.js";

export const dismiss = () => fill(byId("notice"));

export function notify(lines, { isError = false, retry = null } = {}) {
  const button = html("button", { type: "button", onclick: retry ?? dismiss }, retry ? "Try again" : "Dismiss");
  const text = html(
    "div",
    {},
    lines.map((line) => html("p", {}, line)),
  );
  fill(byId("notice"), html("div", { class: isError ? "notice error" : "notice" }, text, button));
}

export const report = (error) => notify([error.message], { isError: true });
