// What the model saw in one turn. It stands beside the chat, or in its place on a narrow screen.

import { attention } from "./attention.js";
import { byId, fill, html } from "./dom.js";
import { sources } from "./sources.js";

let openedFrom = null;

byId("inspector-close").addEventListener("click", close);
byId("inspector").addEventListener("keydown", (event) => event.key === "Escape" && close());

export function clearInspector() {
  byId("chat-view").classList.remove("inspecting");
  fill(byId("inspector-title"), "What the model saw");
  const text = "After each turn: the cells that it quoted, the parse, the KB graph, and where the model looked.";
  fill(byId("inspection"), html("p", { class: "muted placeholder" }, text));
}

/** Takes the focus only when a person asked, through `opener`. `entity` is the value that they chose. */
export function inspect(session, answer, { opener = null, entity = null }) {
  fill(byId("inspector-title"), `What the model saw in turn ${answer.turn}`);
  const quoted = html("section", {}, html("h3", {}, "Sources"), sources(session, answer, entity));
  // A chat front end's own prompt is answered without the model.
  const seen = answer.explanation;
  fill(byId("inspection"), seen?.commands && commands(seen.commands), quoted, seen && attention(seen));
  if (opener) {
    openedFrom = opener;
    byId("chat-view").classList.add("inspecting");
    byId("inspector").focus();
  }
  byId("inspection").scrollTop = 0;
}

function commands(described) {
  const items = described.map((command) => html("li", {}, command));
  return html("section", {}, html("h3", {}, "Understood as"), html("ol", { class: "commands" }, items));
}

function close() {
  byId("chat-view").classList.remove("inspecting");
  (openedFrom?.isConnected ? openedFrom : byId("message")).focus();
}
