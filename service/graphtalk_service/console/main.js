// Starts the page: the views, the choice of model and tables, and files that are dropped on it.

import { get } from "./api.js";
import { beginChat, focusComposer, holdMessagesUntil } from "./chat.js";
import { byId, counted, fill, html } from "./dom.js";
import { dismiss, notify, report } from "./notice.js";
import { openers } from "./openers.js";
import { Session, readFile } from "./session.js";
import { showSimulator } from "./simulate.js";
import { recall, remember } from "./storage.js";
import { showTables } from "./tables.js";

const VIEWS = ["chat", "tables", "simulate"];
const MOST_ROWS_FOR_OPENERS = 20_000;
// No shared KB has an empty name.
const OWN_FILE = "";

let models = [];
let session = null;
let ownFile = null;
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
    await holdMessagesUntil(readFile(file).then(start));
    location.hash = "chat";
    if (session.upload?.notes.length) notify(session.upload.notes.map(aboutFile));
  } catch (error) {
    notify([`${file.name} was not used. ${aboutFile(error.message)}`], { isError: true });
  }
}

const aboutFile = (message) => message.replace(/^The body/, "The file");

/** Begins a chat with what the menus say, or with `file`. If that fails, the chat in hand goes on. */
async function start(file = byId("kb").value === OWN_FILE ? ownFile : null) {
  const mine = (latestStart = Symbol());
  const { kbs } = await get("kbs");
  try {
    const model = models.find(({ name }) => name === byId("model").value);
    if (!model) throw new Error("This server has no assistant. Start it with --model desk as well.");
    const kb = kbs.find(({ name }) => name === byId("kb").value) ?? kbs[0];
    const next = await Session.start({ model, kb: kb?.name, file });
    const sizes = Object.entries((next.upload ?? kb)?.tables ?? {});
    const isSmall = sizes.length && sizes.reduce((sum, [, { rows }]) => sum + rows, 0) <= MOST_ROWS_FOR_OPENERS;
    const tables = isSmall ? (await next.contents()).tables : null;
    if (mine !== latestStart) return;
    [session, ownFile] = [next, file ?? ownFile];
    const holdings = sizes.map(([name, { rows }]) => `${name}, ${counted(rows, "row")}`);
    beginChat(session, holdings, openers(model, tables));
    dismiss();
    showView();
  } finally {
    if (mine === latestStart) showChoices(kbs);
  }
}

function showChoices(kbs) {
  const option = (name, value = name) => html("option", { value }, name);
  fill(
    byId("kb"),
    kbs.map(({ name }) => option(name)),
    ownFile && option(ownFile.name, OWN_FILE),
  );
  if (!session) return;
  byId("kb").value = session.file ? OWN_FILE : session.kb;
  byId("model").value = session.model.name;
}

function showView() {
  const current = VIEWS.find((view) => location.hash === `#${view}`) ?? VIEWS[0];
  for (const view of VIEWS) {
    byId(`${view}-view`).hidden = view !== current;
    document.querySelector(`nav [href="#${view}"]`).ariaCurrent = view === current ? "page" : null;
  }
  if (current === "tables" && session) showTables(session).catch(report);
  if (current === "simulate" && models.length) showSimulator(models, session?.kb).catch(report);
}

async function load() {
  try {
    ({ models } = await get("models"));
    const assistants = models.filter(({ kind }) => kind === "assistant");
    fill(
      byId("model"),
      assistants.map(({ name }) => html("option", { value: name }, name)),
    );
    byId("model-choice").hidden = assistants.length < 2;
    await start();
    focusComposer();
  } catch (error) {
    showView();
    notify([error.message], { isError: true, retry: load });
  }
}

setUpTheme();
setUpFiles();
for (const id of ["model", "kb"]) byId(id).addEventListener("change", () => holdMessagesUntil(start()).catch(report));
byId("restart").addEventListener("click", () => holdMessagesUntil(start()).then(focusComposer, report));
addEventListener("hashchange", showView);
showView();
holdMessagesUntil(load());
