// The conversation: the composer, and each turn with its marked values, lookups and actions.

import { randomId, request } from "./api.js";
import { actionCard, lookupLine, proposalCard } from "./cards.js";
import { button, byId, fill, html } from "./dom.js";
import { clearInspector, inspect } from "./inspector.js";
import { report } from "./notice.js";
import { Session } from "./session.js";
import { describeSource } from "./sources.js";

const FINAL_STATUSES = [404, 409, 413, 422];
const FORGOTTEN =
  "The server had forgotten this conversation, so it starts afresh here with the same tables. Bookings still stand.";

const places = new WeakMap();
const sending = new WeakSet();
let starting = null;
const early = [];

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("message").value.trim();
  if (!text) return;
  byId("message").value = "";
  send(text);
});

/** What is typed while a chat is starting is meant for that chat. A later start does not wait for an earlier one. */
export async function holdMessagesUntil(started) {
  starting = started;
  try {
    return await started;
  } finally {
    if (starting === started) {
      starting = null;
      for (const text of early.splice(0)) send(text);
    }
  }
}

/** Shows the tab's conversation, and sends what it had left unsent. */
export function showChat() {
  const session = Session.current;
  clearInspector();
  fill(byId("turns"), session.turns.map(turnElement));
  byId("welcome").hidden = session.turns.length > 0;
  for (const turn of session.turns) {
    if (turn.answer) showAnswer(session, turn);
    else if (turn.refusal) show(turn, html("p", { class: "notice error" }, turn.refusal));
  }
  deliver(session);
}

export const sender = (text) => html("button", { type: "button", dir: "auto", onclick: () => send(text) }, text);

/** Not on a touch screen, where the keyboard would cover the answer. */
export function focusComposer() {
  if (matchMedia("(pointer: fine)").matches) byId("message").focus();
}

function send(text) {
  const session = Session.current;
  if (starting) return early.push(text);
  if (!session) return (byId("message").value = `${byId("message").value} ${text}`.trim());
  const turn = { text, key: randomId() };
  session.turns.push(turn);
  session.save();
  byId("welcome").hidden = true;
  byId("turns").querySelector(".suggestions")?.remove();
  byId("turns").append(turnElement(turn));
  focusComposer();
  deliver(session);
}

function turnElement(turn) {
  places.set(turn, html("div", { class: "reply" }));
  return html("div", { class: "turn" }, html("p", { class: "bubble user", dir: "auto" }, turn.text), places.get(turn));
}

const unsent = (session) => session.turns.filter((turn) => !turn.answer && !turn.refusal);

/** Sends messages in the order typed. One that may yet pass holds back those after it, so that none is lost. */
async function deliver(session) {
  for (const turn of unsent(session))
    show(turn, html("p", { class: "bubble waiting", role: "img", "aria-label": "Waiting" }, "…"));
  if (sending.has(session)) return;
  sending.add(session);
  for (let turn; session === Session.current && (turn = unsent(session)[0]); session.save()) {
    try {
      turn.answer = await session.say(turn);
      if (session === Session.current) showAnswer(session, turn);
    } catch (error) {
      if (!FINAL_STATUSES.includes(error.status)) {
        showOutage(session, error);
        break;
      }
      refuse(turn, error.message);
      if (error.status === 413 || error.status === 422) byId("message").value ||= turn.text;
    }
  }
  sending.delete(session);
}

function refuse(turn, reason) {
  turn.refusal = reason;
  show(turn, html("p", { class: "notice error" }, reason));
}

function showOutage(session, error) {
  const [first, ...later] = unsent(session);
  const retry = () => {
    focusComposer();
    deliver(session);
  };
  const giveUp = () => {
    refuse(first, "No answer came, and it will not be sent again.");
    session.save();
    retry();
  };
  const buttons = html("div", { class: "buttons" }, button("Try again", retry), button("Give up", giveUp));
  show(first, html("div", { class: "notice error" }, html("p", {}, error.message), buttons));
  for (const turn of later) show(turn, html("p", { class: "facts" }, "It will be sent after the one above."));
}

function show(turn, ...children) {
  fill(places.get(turn), children);
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
}

function showAnswer(session, turn) {
  const { answer } = turn;
  const earlier = session.turns.slice(0, session.turns.indexOf(turn)).flatMap((each) => each.answer ?? []);
  const remembered = earlier.filter((each) => each.session_id === answer.session_id);
  const select = (options) => {
    byId("turns").querySelector(".selected")?.classList.remove("selected");
    places.get(turn).classList.add("selected");
    inspect(session, answer, remembered, options);
  };
  const open = (event, entity = null) => select({ opener: event.currentTarget, entity });
  const isLatest = turn === session.turns.at(-1);
  show(
    turn,
    earlier.length > 0 && remembered.length === 0 && html("p", { class: "notice" }, FORGOTTEN),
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
      flagButton(answer),
      button("Explain", open, { class: "link", "aria-label": `Explain turn ${answer.turn}` }),
    ),
    // A yes that is left on an earlier turn would answer a question that it was not offered for.
    answer.suggestions.length > 0 &&
      isLatest &&
      html("div", { class: "suggestions", role: "group", "aria-label": "Suggestions" }, answer.suggestions.map(sender)),
  );
  if (isLatest || !session.turns[session.turns.indexOf(turn) + 1].answer) select({});
}

function flagButton({ session_id, turn }) {
  const flag = ({ currentTarget }) =>
    request("POST", `sessions/${session_id}/feedback`, { json: { turn, helpful: false } }).then(
      () => fill(currentTarget, "Marked as wrong"),
      report,
    );
  return button("Mark as wrong", flag, { class: "link" });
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
