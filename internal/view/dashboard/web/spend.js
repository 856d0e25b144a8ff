// Where the money or the tokens went, by role and by item.

import { byId, el, empty, fill, gauge, itemLink } from "./dom.js";
import { dotted } from "./format.js";
import { rove } from "./roving.js";
import { run, spendingOf } from "./run.js";

/** @import { Item, Spending, Status, Update } from "./types.js" */

const costliest = 5;
const box = byId("spend");
let drawn = "";

rove(box, "a");

/**
 * @param {Update} update
 * @param {Status} status
 */
export function showSpend(update, status) {
  const source = JSON.stringify([status.shares, status.in_progress.map(({ cost }) => cost)]);
  if ((!update.items && source === drawn) || box.matches(":focus-within")) return;
  drawn = source;

  const roles = status.shares.map((share) => ({ spent: share, name: () => roleName(dotted(share.role, share.agent)) }));
  const items = [...run.items.values()].map((item) => ({ spent: spendingOf(item), name: () => itemName(item) }));
  const rows = [...bars("This run, by role", roles, roles.length), ...bars("Costliest items", items, costliest)];
  const estimated = status.estimated && el("p", { class: "note" }, "Your subscription pays. These are estimates at API prices.");
  fill(box, ...(rows.length > 0 ? [...rows, estimated] : [empty("Nothing spent yet.")]));
}

/** @param {string} name */
function roleName(name) {
  return el("span", { class: "role" }, name);
}

/** @param {Item} item */
function itemName({ id, index, title }) {
  return itemLink(id, "", el("span", { class: "number" }, String(index)), title.replaceAll("`", ""));
}

/**
 * @param {string} title
 * @param {{spent?: Spending & {cost?: string}, name: () => HTMLElement}[]} amounts
 * @param {number} most
 */
function bars(title, amounts, most) {
  // Where some work has no price, tokens are the one measure that all of it has.
  const unit = amounts.some(({ spent }) => spent?.unpriced_tokens) ? "spent_tokens" : "spent_usd";
  const sized = amounts.map((amount) => ({ ...amount, size: amount.spent?.[unit] ?? 0 })).filter(({ size }) => size > 0);
  const shown = sized.sort((a, b) => b.size - a.size).slice(0, most);
  const largest = shown[0]?.size;
  if (!largest) return [];

  const rows = shown.flatMap(({ name, size, spent }) => [name(), gauge(size / largest), el("b", {}, spent?.cost)]);
  return [el("h3", { class: "label" }, title), ...rows];
}
