// The action log, as one line for each booking.

import { get } from "./api.js";
import { nameOf } from "./cards.js";
import { byId, fill, html, when } from "./dom.js";
import { grid } from "./grid.js";
import { report } from "./notice.js";

const HEADERS = ["Reference", "State", "What", "Details", "Made"];
const STATES = { confirmed: "Booked", pending: "Pending", refused: "Refused", failed: "Failed", unknown: "Unknown" };

byId("refresh-bookings").addEventListener("click", () => showBookings().catch(report));

export async function showBookings() {
  const actions = [];
  for (let after = 0; after !== null; ) {
    const page = await get(`actions?type=all&limit=1000&after=${after}`);
    actions.push(...page.actions);
    after = page.next;
  }
  const amendments = Map.groupBy(actions, (action) => action.booking_id);
  const bookings = actions.filter(({ type }) => type === "book").reverse();
  const rows = bookings.map((booking) => line(booking, amendments.get(booking.id) ?? []));
  const none = html("p", { class: "empty" }, "Nothing has been booked yet. Tables sets what can be.");
  fill(byId("bookings"), rows.length ? grid("booking", HEADERS, rows) : none);
}

const told = (details) =>
  Object.entries(details)
    .map((pair) => pair.join(" "))
    .join(", ");

function line(booking, amendments) {
  const latest = amendments.find(({ id }) => id === booking.superseded_by);
  const changes = amendments.filter(({ type, status }) => type === "change" && status === "confirmed");
  const now = latest?.type === "change" ? latest : (changes.at(-1) ?? booking);
  const state = latest?.type === "cancel" ? "Cancelled" : booking.superseded_by ? "Changed" : STATES[booking.status];
  const doubt = amendments.find(({ status }) => status === "unknown" || status === "pending");
  const aside = (text) => html("p", { class: "muted" }, text);
  const badge = html("b", { class: `state ${state.toLowerCase()}` }, state);
  return [
    now.reference ?? booking.reference ?? "None",
    html("div", {}, badge, doubt && aside(`A request to ${doubt.type} it is in doubt`)),
    html("div", {}, nameOf(now.item), aside(now.table)),
    html("div", {}, told(now.details), now !== booking && aside(`Was ${told(booking.details)}`)),
    when(booking.created_at),
  ];
}
