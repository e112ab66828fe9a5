// The turns that went badly, in groups, each with its conversation and what can be done about it.

import { find, request } from "./api.js";
import { button, byId, counted, field, fill, html, option, when } from "./dom.js";
import { download } from "./files.js";
import { mending } from "./mend.js";
import { report } from "./notice.js";

const REASONS = {
  fallback: "Not understood",
  no_match: "Found nothing",
  unanswered: "Had no answer",
  handoff: "Needed a person",
  thumbs_down: "Marked as wrong",
};

let next = null;
let latestLoad = null;

fill(
  byId("review-reason"),
  option("Any reason", ""),
  Object.entries(REASONS).map(([reason, label]) => option(label, reason)),
);
byId("review-reason").addEventListener("change", () => showReview().catch(report));
byId("refresh-review").addEventListener("click", () => showReview().catch(report));
byId("more-groups").addEventListener("click", () => load(next).catch(report));

export function showReview() {
  fill(byId("groups"));
  return load(null);
}

async function load(after) {
  const mine = (latestLoad = Symbol());
  const given = Object.entries({ after, reason: byId("review-reason").value }).filter(([, value]) => value);
  const page = await find(`review?${new URLSearchParams(given)}`);
  if (mine !== latestLoad) return;
  next = page?.next ?? null;
  byId("more-groups").hidden = next === null;
  if (!page) return fill(byId("review-status"), "The review list is switched off on this server.");
  byId("groups").append(...page.groups.map(groupCard));
  showWhetherEmpty();
}

function showWhetherEmpty() {
  fill(byId("review-status"), !byId("groups").children.length && next === null && "Nothing to review.");
}

function groupCard(group) {
  const body = html("div", { class: "stack" });
  const summary = html(
    "summary",
    {},
    html("b", { dir: "auto" }, group.text),
    group.reasons.map((reason) => html("span", { class: "tag" }, REASONS[reason] ?? reason)),
    html("span", { class: "muted" }, group.count === 1 ? "once" : counted(group.count, "time")),
  );
  const card = html("details", { class: "group" }, summary, body);
  card.addEventListener("toggle", () => showEntry(card, body, group, group.entries[0]), { once: true });
  return card;
}

function showEntry(card, body, group, entry) {
  const { entries } = group;
  const dismiss = async (dismissed) => {
    for (const { id } of dismissed)
      await request("DELETE", `review/${id}`).catch((error) => error.status === 404 || Promise.reject(error));
    byId("review-title").focus();
    if (dismissed.length < group.count) return showReview();
    card.remove();
    showWhetherEmpty();
  };
  const choose = ({ target }) => {
    showEntry(card, body, group, entries[target.selectedIndex]);
    body.querySelector("select").focus();
  };
  const choice = (each) => html("option", { selected: each === entry }, `${when(each.created_at)}: ${each.text}`);
  const bubbles = [...entry.earlier, { user: entry.text, response: entry.response }].map(({ user, response }) => [
    html("p", { class: "bubble user", dir: "auto" }, user),
    html("p", { class: "bubble assistant", dir: "auto" }, response),
  ]);
  const source = entry.kb === null ? "a file of the chat’s own" : `the tables “${entry.kb}”`;
  const says = html("input", { placeholder: "Anything, so long as it is understood", autocomplete: "off" });
  fill(
    body,
    entries.length > 1 && field("Conversation", html("select", { onchange: choose }, entries.map(choice))),
    html("p", { class: "muted" }, `${when(entry.created_at)}, with ${source}`),
    html("div", { class: "turn" }, bubbles),
    mending(entry),
    html(
      "div",
      { class: "settings closing" },
      field("In a test, the answer must say", says),
      button("Save as a test", () => saveTest(entry, says.value.trim()).catch(report)),
      button("Dismiss", () => dismiss([entry]).catch(report)),
      entries.length > 1 && button(`Dismiss all ${entries.length}`, () => dismiss(entries).catch(report)),
    ),
  );
}

async function saveTest({ id }, says) {
  const { text } = await request("GET", `review/${id}/test?${new URLSearchParams(says ? { says } : {})}`);
  download(`test-${id}.jsonl`, `${text.trim()}\n`);
}
