// What the model saw in one turn. It stands beside the chat, or in its place on a narrow screen.

import { attention } from "./attention.js";
import { byId, fill, html } from "./dom.js";
import { searches } from "./search.js";
import { sources } from "./sources.js";

let openedFrom = null;

byId("inspector-close").addEventListener("click", close);
byId("inspector").addEventListener("keydown", (event) => event.key === "Escape" && close());
// Where it covers the chat it is a step in the history, so that the browser's Back comes back to the chat.
addEventListener("popstate", () => {
  const wasOpen = byId("chat-view").classList.contains("inspecting");
  if (!byId("chat-view").classList.toggle("inspecting", isCovering()) && wasOpen) returnFocus();
});

const isCovering = () => history.state === "inspecting";

export function clearInspector() {
  if (isCovering()) history.replaceState(null, "");
  byId("chat-view").classList.remove("inspecting");
  fill(byId("inspector-title"), "What the model saw");
  const text = "After each turn: how it was understood, the search, the cells quoted, and where the model looked.";
  fill(byId("inspection"), html("p", { class: "muted placeholder" }, text));
}

/** Takes the focus only when a person asked, through `opener`. `entity` is the value that they chose. */
export function inspect(session, answer, earlier, { opener = null, entity = null }) {
  fill(byId("inspector-title"), `What the model saw in turn ${answer.turn}`);
  fill(
    byId("inspection"),
    understanding(answer),
    section("Search", searches(answer, earlier)),
    section("Sources", sources(session, answer, entity)),
    // An old turn's is not kept over a reload, and a chat front end's own prompt is answered without the model.
    answer.explanation && attention(answer),
  );
  if (opener) {
    openedFrom = opener;
    if (matchMedia("(width <= 60rem)").matches && !isCovering()) history.pushState("inspecting", "");
    byId("chat-view").classList.add("inspecting");
    byId("inspector").focus();
  }
  byId("inspection").scrollTop = 0;
}

const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);

function understanding({ explanation, fallback, lookups, actions }) {
  const wasDropped = fallback && !lookups.length && !actions.length;
  const commands = wasDropped ? ["Not understood"] : explanation?.commands;
  const items = commands?.map((command) => html("li", {}, command));
  return items && section("Understood as", html("ol", { class: "commands" }, items));
}

function close() {
  if (isCovering()) return history.back();
  byId("chat-view").classList.remove("inspecting");
  returnFocus();
}

function returnFocus() {
  (openedFrom?.isConnected ? openedFrom : byId("message")).focus();
}
