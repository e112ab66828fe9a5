// Turns a form of goals into dialogues, and those into a file.

import { get, request } from "./api.js";
import { byId, counted, fill, html } from "./dom.js";
import { Goal } from "./goal.js";

const form = byId("goal-form");
let domains = null;
let goals = [];
let kb = null;
let isRunning = false;

byId("add-goal").addEventListener("click", () => addGoal().focus());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isRunning) return;
  isRunning = true;
  fill(byId("simulation-status"), "Simulating…");
  fill(byId("dialogues"));
  byId("download").hidden = true;
  try {
    showDialogues(await request("POST", "simulate", { json: requestBody(), seconds: 300 }));
  } catch (error) {
    fill(byId("simulation-status"), html("span", { class: "notice error" }, error.message));
  }
  isRunning = false;
  byId("simulation-status").scrollIntoView({ block: "nearest" });
});

/** The route cannot use a session's own tables, so a chat with a file leaves the values to the default ones. */
export async function showSimulator(session, models) {
  kb = session?.kb;
  const unused = session?.file && ` Your file, ${session.file.name}, is not used here until you publish it.`;
  fill(byId("simulated-kb"), `Values come from the shared tables “${kb ?? "default"}”.`, unused);
  const isLoaded = models.some((model) => model.kind === "simulator");
  byId("no-simulator").hidden = isLoaded;
  if (!isLoaded) return;
  domains ??= await get("console/goals");
  if (!goals.length) addGoal();
  byId("simulator").hidden = false;
}

function addGoal() {
  const unused = Object.keys(domains).find((domain) => goals.every((goal) => goal.domain !== domain));
  const goal = new Goal(domains, unused, removeGoal);
  goals.push(goal);
  byId("goals").append(goal.element);
  byId("add-goal").hidden = goals.length === Object.keys(domains).length;
  return goal;
}

function removeGoal(goal) {
  goals = goals.filter((other) => other !== goal);
  goal.element.remove();
  byId("add-goal").hidden = false;
  byId("add-goal").focus();
}

function requestBody() {
  const given = [...form.querySelectorAll("input[name]")].filter((input) => input.value.trim());
  const options = given.map((input) => [input.name, input.type === "number" ? input.valueAsNumber : input.value]);
  return { goals, kb, ...Object.fromEntries(options) };
}

function showDialogues({ body: { dialogues, seed }, milliseconds }) {
  const status = `${counted(dialogues.length, "dialogue")} in ${Math.round(milliseconds)} ms, from seed ${seed}`;
  fill(byId("simulation-status"), status);
  fill(byId("dialogues"), dialogues.map(dialogueCard));
  const link = byId("download");
  URL.revokeObjectURL(link.href);
  const lines = dialogues.map((dialogue) => `${JSON.stringify(dialogue)}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(link, { href, download: `dialogues-${seed}.jsonl`, hidden: false });
}

function dialogueCard({ messages, ended, coverage }, at) {
  const facts = [
    counted(messages.length, "message"),
    `${Math.round(coverage * 100)}% of the goals covered`,
    ...(ended === "finished" ? [] : ["cut short"]),
  ];
  const summary = html(
    "summary",
    {},
    html("b", {}, `Dialogue ${at + 1} `),
    html("span", { class: "muted" }, facts.join(" · ")),
  );
  const bubbles = messages.map(({ role, content }) => html("p", { class: `bubble ${role}`, dir: "auto" }, content));
  return html("details", { class: "dialogue", open: at === 0 }, summary, html("div", { class: "turn" }, bubbles));
}
