// Where the money went, by role and by item.

import { byId, el, empty, fill, gauge, itemLink } from "./dom.js";
import { dollars } from "./format.js";
import { run } from "./run.js";

/** @import { Status, Update } from "./types.js" */

const costliest = 5;
let drawn = "";

/**
 * @param {Update} update
 * @param {Status} status
 */
export function showSpend(update, status) {
  const byRole = JSON.stringify(status.spent_by_role);
  if (!update.spend && !update.replanned && byRole === drawn) return;
  drawn = byRole;
  const roles = largestFirst(Object.entries(status.spent_by_role));
  const items = largestFirst([...run.spend].filter(([id]) => run.items.has(id))).slice(0, costliest);
  if (roles.length === 0) {
    fill(byId("spend"), empty("Nothing spent yet."));
    return;
  }
  fill(
    byId("spend"),
    ...bars("By role", roles, (role) => el("span", { class: "role" }, role)),
    ...bars(run.spend.size > costliest ? "Costliest items" : "By item", items, itemName),
    status.estimated && el("p", { class: "note" }, "Your subscription pays. These are estimates at API prices."),
  );
}

/** @param {[string, number][]} amounts */
function largestFirst(amounts) {
  return amounts.filter(([, usd]) => usd > 0).sort((a, b) => b[1] - a[1]);
}

/** @param {string} id */
function itemName(id) {
  const item = run.items.get(id);
  return itemLink(id, "", el("span", { class: "number" }, String(item?.index)), item?.title.replaceAll("`", ""));
}

/**
 * @param {string} title
 * @param {[string, number][]} amounts
 * @param {(key: string) => HTMLElement} name
 */
function bars(title, amounts, name) {
  const largest = amounts[0]?.[1];
  if (!largest) return [];
  const rows = amounts.flatMap(([key, usd]) => [name(key), gauge(usd / largest), el("b", {}, dollars(usd))]);
  return [el("h3", { class: "label" }, title), ...rows];
}
