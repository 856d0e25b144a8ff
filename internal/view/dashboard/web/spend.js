// Where the money and the tokens went, by role and by item.

import { byId, el, empty, fill, gauge, itemLink } from "./dom.js";
import { dollars, thousands } from "./format.js";
import { run } from "./run.js";

/** @import { Status, Update } from "./types.js" */

const costliest = 5;
let drawn = "";

/**
 * @param {Update} update
 * @param {Status} status
 */
export function showSpend(update, status) {
  const { tokens } = status;
  const byRole = JSON.stringify([status.spent_by_role, tokens]);
  if (!update.spend && !update.replanned && byRole === drawn) return;
  drawn = byRole;
  const roles = largestFirst(Object.entries(status.spent_by_role));
  const parts = largestFirst(Object.entries(tokens ?? {}));
  if (roles.length + parts.length === 0) {
    fill(byId("spend"), empty("Nothing spent yet."));
    return;
  }

  // Only tokens can be compared across agents.
  const measure = tokens ? "spent_tokens" : "spent_usd";
  const planned = [...run.spend].filter(([id]) => run.items.has(id));
  const items = largestFirst(planned.map(([id, spent]) => [id, spent[measure] ?? 0])).slice(0, costliest);
  fill(
    byId("spend"),
    ...bars("By role", roles, roleName, dollars),
    ...bars("Tokens by agent", parts, roleName, thousands),
    ...bars(run.spend.size > costliest ? "Costliest items" : "By item", items, itemName, tokens ? thousands : dollars),
    status.estimated && el("p", { class: "note" }, "Your subscription pays. These are estimates at API prices."),
  );
}

/** @param {[string, number][]} amounts */
function largestFirst(amounts) {
  return amounts.filter(([, amount]) => amount > 0).sort((a, b) => b[1] - a[1]);
}

/** @param {string} role */
function roleName(role) {
  return el("span", { class: "role" }, role);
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
 * @param {(amount: number) => string} show
 */
function bars(title, amounts, name, show) {
  const largest = amounts[0]?.[1];
  if (!largest) return [];
  const rows = amounts.flatMap(([key, amount]) => [name(key), gauge(amount / largest), el("b", {}, show(amount))]);
  return [el("h3", { class: "label" }, title), ...rows];
}
