// An item in words: what was asked, what it waits for, and once it is finished the account that the report gives.

import { decisionCard } from "./decisions.js";
import { el, itemLink, itemTitle, prose } from "./dom.js";
import { count, dotted } from "./format.js";
import { run } from "./run.js";

/** @import { Child } from "./dom.js" */
/** @import { Account, Details, Item } from "./types.js" */

const linksShown = 20;

/**
 * @param {Item} item
 * @param {Details} details
 */
export function describe(item, { text, scenarios = [], account }) {
  const waits = item.waits_for ?? [];
  const decisions = run.decisions.filter(({ id }) => id === item.id);
  return [
    ...(account ? finished(account) : []),
    ...section("Decisions", decisions.length > 0 && el("div", { class: "decisions" }, ...decisions.map(decisionCard))),
    ...section("The item", text && el("p", { class: "body" }, ...prose(text))),
    ...section("Scenarios", ...scenarios.map(paragraph)),
    ...section("Waits for", links(waits), ...(item.lacks ?? []).map(signal)),
    ...section("Comes after", links(item.after?.filter((id) => !waits.includes(id)))),
  ];
}

/** @param {Account} account */
function finished({ summary, cost, ended, by, checks = [], doubts = [], notes = [], left = [], omitted, ignored }) {
  return [
    el("p", { class: "summary" }, ...prose(summary)),
    el("p", { class: "note" }, dotted(`Finished ${ended}`, cost, by)),
    ...doubts.map(({ words, evidence, why }) =>
      el(
        "div",
        { class: "notice", "data-tone": "caution" },
        el("b", {}, `Doubt: ${words}`),
        el("pre", { class: "body" }, evidence),
        paragraph(`The conductor accepted it: ${why}`),
      ),
    ),
    ...section("Left for you", ...left.map(paragraph)),
    ...section("Review notes", ...notes.map(({ file, issue }) => el("p", {}, ...names(file ? [file] : []), ...prose(issue)))),
    ...section(
      "Checks",
      ...checks.map(({ command, tone, outcome, remark }) =>
        el("p", {}, ...names([command]), el("span", { class: "tag", "data-tone": tone }, outcome), remark && ` ${remark}`),
      ),
    ),
    ...section("Changed, but held by no checkpoint", ...names(omitted)),
    ...section("Ignored files changed", ...names(ignored?.changed)),
    ...section("Ignored files deleted", ...names(ignored?.deleted)),
    ...section("Of those, an undo cannot bring back", ...names(ignored?.no_copy)),
  ];
}

/** @param {{signal: string, from?: string[]}} lacked */
function signal({ signal, from = [] }) {
  const source = from.length > 0 ? "which can come from:" : "which no item sets.";
  return el("div", {}, "The signal ", ...names([signal]), source, links(from));
}

/** @param {string[]} ids */
function links(ids = []) {
  const rows = ids.flatMap((id) => {
    const item = run.items.get(id);
    return item ? [el("li", {}, itemLink(id, "link", itemTitle(item.index, item.title)))] : [];
  });
  const rest = rows.splice(linksShown);
  const more = el("details", {}, el("summary", {}, `and ${count(rest.length, "more item")}`), el("ul", {}, ...rest));
  return rows.length > 0 && el("div", {}, el("ul", {}, ...rows), rest.length > 0 && more);
}

/** @param {string[]} list */
function names(list = []) {
  return list.flatMap((name) => [el("code", {}, name), " "]);
}

/** @param {string} text */
function paragraph(text) {
  return el("p", {}, ...prose(text));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
function section(title, ...children) {
  return children.some(Boolean) ? [el("section", {}, el("h3", { class: "label" }, title), el("div", {}, ...children))] : [];
}
