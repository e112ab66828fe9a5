// Starts the page: the views, the choice of model and tables, and files that are dropped on it.

import { forPerson, get } from "./api.js";
import { showBookings } from "./bookings.js";
import { focusComposer, holdMessagesUntil, showChat } from "./chat.js";
import { byId, fill, option } from "./dom.js";
import { readFile } from "./files.js";
import { dismiss, notify, report } from "./notice.js";
import "./publish.js";
import { showReview } from "./review.js";
import { Session } from "./session.js";
import { showSimulator } from "./simulate.js";
import { recall, remember } from "./storage.js";
import { showTables } from "./tables.js";
import { showWelcome } from "./welcome.js";

const VIEWS = {
  chat: showWelcome,
  tables: showTables,
  bookings: showBookings,
  review: showReview,
  simulate: (session) => showSimulator(session, models),
};
// No shared KB has an empty name.
const OWN_FILE = "";

let models = [];
let kbs = [];
/** The latest session with a file. The menu keeps offering that file, with its corrections. */
let own = null;
let latestStart = null;

function setUpTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = recall("localStorage", "theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    remember("localStorage", "theme", dataset.theme);
  });
}

function setUpFiles() {
  const showTarget = (isShown) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = !isShown;
    if (event.type === "drop") talkTo([...event.dataTransfer.files]);
  };
  addEventListener("dragover", showTarget(true));
  addEventListener("drop", showTarget(false));
  byId("drop").addEventListener("dragleave", showTarget(false));
  for (const button of document.querySelectorAll(".choose-file"))
    button.addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    talkTo([...target.files]);
    // Or choosing the same file again, once it is mended, would not count as a change.
    target.value = "";
  });
}

async function talkTo([file, ...others]) {
  if (!file) return;
  if (others.length)
    return notify(["Drop one file. For several tables, use a workbook with a sheet each."], { isError: true });
  try {
    const config = own?.file.name === file.name ? own.config : "";
    await holdMessagesUntil(readFile(file).then((copy) => start({ file: copy, config })));
    location.hash = "chat";
    if (Session.current.notes.length) notify(Session.current.notes.map(forPerson));
  } catch (error) {
    notify([`${file.name} was not used. ${error.message}`], { isError: true });
  }
}

/** Begins a chat with what the menus say, or with `source`'s file. If that fails, the chat in hand goes on. */
async function start(source = byId("kb").value === OWN_FILE ? own : null) {
  const mine = (latestStart = Symbol());
  const [wantedModel, wantedKb] = [byId("model").value, byId("kb").value];
  try {
    await fetchChoices();
    const model = assistants().find(({ name }) => name === wantedModel) ?? assistants()[0];
    if (!model) throw new Error("This server has no assistant. Ask whoever runs it to load one.");
    const kb = (kbs.find(({ name }) => name === wantedKb) ?? kbs[0])?.name ?? "default";
    const session = await Session.start({ model, kb, file: source?.file, config: source?.config });
    if (mine !== latestStart) return;
    for (const id of ["holdings", "openers"]) fill(byId(id));
    enter(session);
  } finally {
    if (mine === latestStart) showChoices();
  }
}

function enter(session) {
  session.adopt();
  if (session.file) own = session;
  dismiss();
  showChoices();
  showChat();
  showView();
}

const assistants = () => models.filter(({ kind }) => kind === "assistant");

async function fetchChoices() {
  ({ models } = await get("models"));
  ({ kbs } = await get("kbs"));
}

function showChoices() {
  const options = (choices) => choices.map(({ name }) => option(name));
  fill(byId("model"), options(assistants()));
  byId("model-choice").hidden = assistants().length < 2;
  fill(byId("kb"), options(kbs), own && option(own.file.name, OWN_FILE));
  if (!Session.current) return;
  byId("kb").value = Session.current.kb ?? OWN_FILE;
  byId("model").value = Session.current.model.name;
}

function showView() {
  const current = Object.keys(VIEWS).find((view) => location.hash === `#${view}`) ?? "chat";
  for (const view of Object.keys(VIEWS)) {
    byId(`${view}-view`).hidden = view !== current;
    document.querySelector(`nav [href="#${view}"]`).ariaCurrent = view === current ? "page" : null;
  }
  if (Session.current) VIEWS[current](Session.current).catch(report);
  else if (models.length && current !== "chat" && current !== "tables") VIEWS[current]().catch(report);
}

/** Goes on with the tab's chat, if it has one that this server can still serve. */
async function resume() {
  const mine = (latestStart = Symbol());
  const session = Session.recalled();
  if (!session) return start();
  if (session.file) own = session;
  await fetchChoices();
  if (mine !== latestStart) return;
  const has = (choices, wanted) => choices.some(({ name }) => name === wanted);
  if (has(models, session.model.name) && (session.file || has(kbs, session.kb))) return enter(session);
  await start(own);
  notify(["The server no longer has the model or the tables of your last chat, so this is a new one."]);
}

function load() {
  holdMessagesUntil(resume()).then(focusComposer, (error) => {
    showView();
    notify([error.message], { isError: true, retry: load });
  });
}

setUpTheme();
setUpFiles();
for (const id of ["model", "kb"]) byId(id).addEventListener("change", () => holdMessagesUntil(start()).catch(report));
byId("restart").addEventListener("click", () => holdMessagesUntil(start()).then(focusComposer, report));
addEventListener("hashchange", showView);
addEventListener("published", () => fetchChoices().then(showChoices, report));
showView();
load();
