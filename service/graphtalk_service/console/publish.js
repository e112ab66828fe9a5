// Makes the tab's file and its corrections a shared KB, and gives the widget's script tag.

import { get, kbPath, request } from "./api.js";
import { button, byId, fill, html } from "./dom.js";
import { upload } from "./files.js";
import { describedIn } from "./matching.js";
import { report } from "./notice.js";
import { Session } from "./session.js";

let existing = [];
let widget = null;
let contents = null;

byId("publish").addEventListener("click", () => open().catch(report));
byId("publish-close").addEventListener("click", () => byId("publish-dialog").close());
byId("publish-name").addEventListener("input", showEffect);
byId("publish-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const name = byId("publish-name").value;
  byId("publish-submit").disabled = true;
  fill(byId("publish-outcome"), html("p", { class: "muted" }, "Publishing…"));
  try {
    await publish(Session.current, name);
    showForm(false);
    fill(byId("publish-outcome"), html("p", {}, html("b", {}, `Published as “${name}”.`)), embedding(name));
    byId("publish-close").focus();
    dispatchEvent(new Event("published"));
  } catch (error) {
    fill(byId("publish-outcome"), html("p", { class: "notice error" }, `Publishing did not finish. ${error.message}`));
  }
  byId("publish-submit").disabled = false;
});

async function open() {
  const asked = [get("kbs"), get("console/widget"), Session.current.contents()];
  [{ kbs: existing }, widget, contents] = await Promise.all(asked);
  byId("publish-name").value ||= widget.kbs[0];
  fill(byId("publish-outcome"));
  showEffect();
  showForm(true);
  byId("publish-dialog").showModal();
}

function showForm(isShown) {
  byId("publish-choice").hidden = byId("publish-submit").hidden = !isShown;
}

function showEffect() {
  const old = existing.find(({ name }) => name === byId("publish-name").value);
  const replaced = old && `This replaces the tables of “${old.name}”: ${Object.keys(old.tables).join(", ")}.`;
  const gone = Object.keys(old?.tables ?? {}).filter((name) => !Object.hasOwn(contents.tables, name));
  const lost = ` This file has no ${gone.join(" or ")}, so what was set there, such as booking, is not carried over.`;
  fill(byId("publish-effect"), replaced ?? "This name is new.", gone.length > 0 && lost);
  byId("publish-keeping").hidden = !old;
}

async function publish(session, name) {
  const path = kbPath(name);
  const schema = await session.schema();
  const keeps = !byId("publish-keeping").hidden && byId("publish-keep").checked;
  const query = new URLSearchParams({ session_id: session.id, ...(keeps && { kb: name }) });
  const { text: config } = await request("GET", `console/merged-config?${query}`);
  const hasSecrets = schema.tables.some(({ columns }) => columns.some((column) => column.ignored));
  // A configuration is checked against tables that are already there, and until it is in force nothing is ignored.
  if (hasSecrets) await request("PUT", path, { json: blanked((await session.contents()).tables, schema) });
  else await upload(path, session.file);
  await request("PUT", `${path}/config`, { file: config });
  if (hasSecrets) await upload(path, session.file);
}

function blanked(tables, schema) {
  const blank = ([name, rows]) => {
    const ignored = describedIn(schema, name, rows).columns.filter((column) => column.ignored);
    const blanks = Object.fromEntries(ignored.map(({ header }) => [header, "hidden"]));
    return [name, rows.map((row) => ({ ...row, ...blanks }))];
  };
  return Object.fromEntries(Object.entries(tables).map(blank));
}

function embedding(name) {
  const ask = (text) => html("p", { class: "notice" }, text);
  if (!widget.origins.length)
    return ask("The chat widget is off. Ask whoever runs this server to allow your website’s address.");
  const tag = `<script src="${new URL("widget.js", location.href)}" data-kb="${name}" defer></script>`;
  const code = html("code", { id: "script-tag", class: "snippet" }, tag);
  // The clipboard is for secure pages alone. Elsewhere the tag is left selected.
  const copy = async ({ currentTarget }) => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(tag).then(() => fill(currentTarget, "Copied"), report);
  };
  return [
    html("p", {}, `To add the chat to ${widget.origins.join(" or ")}, paste this into a page:`),
    code,
    button("Copy", copy),
    !widget.kbs.includes(name) && ask(`The widget may not use “${name}” yet. Ask whoever runs the server to allow it.`),
  ];
}
