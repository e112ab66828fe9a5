// The conversation: the composer, and each turn with its marked values, lookups and actions.

import { randomId } from "./api.js";
import { actionCard, lookupLine, proposalCard } from "./cards.js";
import { byId, fill, html } from "./dom.js";
import { clearInspector, inspect } from "./inspector.js";
import { describeSource } from "./sources.js";

let session = null;
// Messages are sent one after another, so that the turns keep the order in which they were typed.
let queue = Promise.resolve();
let held = Promise.resolve();

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("message").value.trim();
  if (!text) return;
  byId("message").value = "";
  send(text);
});

/** What is typed while a chat is starting is meant for that chat. */
export function holdMessagesUntil(started) {
  held = Promise.allSettled([held, started]);
  return started;
}

export function beginChat(next, holdings, openers) {
  session = next;
  fill(byId("turns"));
  const item = (text) => html("li", {}, text);
  fill(byId("holdings"), holdings.map(item));
  fill(byId("openers"), openers.map(sender));
  byId("welcome").hidden = false;
  clearInspector();
}

const sender = (text) => html("button", { type: "button", onclick: () => send(text) }, text);

/** Not on a touch screen, where the keyboard would cover the answer. */
export function focusComposer() {
  if (matchMedia("(pointer: fine)").matches) byId("message").focus();
}

async function send(text) {
  await held;
  if (!session) {
    byId("message").value ||= text;
    return;
  }
  byId("welcome").hidden = true;
  for (const stale of byId("turns").querySelectorAll(".retry, .suggestions")) stale.remove();
  const place = html("div", { class: "reply" });
  const question = html("p", { class: "bubble user", dir: "auto" }, text);
  byId("turns").append(html("div", { class: "turn" }, question, place));
  attempt(session, text, randomId(), place);
}

function attempt(speaker, text, key, place) {
  show(place, html("p", { class: "bubble waiting", role: "img", "aria-label": "Waiting" }, "…"));
  focusComposer();
  queue = queue.then(async () => {
    try {
      const answer = await speaker.say(text, key);
      if (speaker === session) showAnswer(place, speaker, answer);
    } catch (error) {
      const mayPass = ![404, 409, 413, 422].includes(error.status) && !place.parentElement.nextElementSibling;
      const retry = { type: "button", class: "retry", onclick: () => attempt(speaker, text, key, place) };
      const reason = html("p", {}, error.message);
      show(place, html("div", { class: "notice error" }, reason, mayPass && html("button", retry, "Try again")));
      if (error.status === 413 || error.status === 422) byId("message").value ||= text;
    }
  });
}

function show(place, ...children) {
  fill(place, children);
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
}

function showAnswer(place, speaker, answer) {
  const select = (options) => {
    byId("turns").querySelector(".selected")?.classList.remove("selected");
    place.classList.add("selected");
    inspect(speaker, answer, options);
  };
  const open = (event, entity = null) => select({ opener: event.currentTarget, entity });
  const explain = { type: "button", class: "link", "aria-label": `Explain turn ${answer.turn}`, onclick: open };
  show(
    place,
    answer.hadExpired &&
      html("p", { class: "notice" }, "The server has forgotten this conversation. Start a new chat."),
    answer.lookups.map(lookupLine),
    html("p", { class: "bubble assistant", dir: "auto" }, markedResponse(answer, open)),
    answer.actions.map(actionCard),
    answer.proposal && proposalCard(answer.proposal),
    html(
      "p",
      { class: "facts" },
      answer.fallback && html("span", { class: "warning" }, "Not understood"),
      answer.handoff && html("span", { class: "warning" }, "Needs a person"),
      html("span", { title: "The round trip from this browser" }, `${Math.round(answer.milliseconds)} ms`),
      html("span", {}, `confidence ${answer.confidence.toFixed(2)}`),
      html("button", explain, "Explain"),
    ),
    // A yes that is left on an earlier turn would answer a question that it was not offered for.
    answer.suggestions.length > 0 &&
      !place.parentElement.nextElementSibling &&
      html("div", { class: "suggestions", role: "group", "aria-label": "Suggestions" }, answer.suggestions.map(sender)),
  );
  select({});
}

function markedResponse({ response, entities }, open) {
  // Offsets count code points, and a JavaScript string's own count UTF-16 units.
  const characters = [...response];
  const pieces = [];
  let done = 0;
  for (const entity of entities) {
    const onclick = (event) => open(event, entity);
    const onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onclick(event);
    };
    // Not a <button>, which cannot break across lines.
    const look = { class: `value ${entity.source}`, role: "button", tabindex: 0, title: describeSource(entity) };
    const value = html("span", { ...look, onclick, onkeydown }, characters.slice(entity.start, entity.end).join(""));
    pieces.push(characters.slice(done, entity.start).join(""), value);
    done = entity.end;
  }
  return [...pieces, characters.slice(done).join("")];
}
