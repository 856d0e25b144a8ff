// What needs the person: the list that opens `leopold report`.

import { byId, el, itemLink, keep, prose } from "./dom.js";
import { rove } from "./roving.js";

/** @import { Need } from "./types.js" */

rove(byId("needs"), "a");

/** @param {Need[]} needs */
export function showNeeds(needs) {
  // Questions have cards of their own, and a stop is the page's headline.
  const listed = needs.filter(({ kind }) => kind !== "question" && kind !== "stop");
  byId("needs-card").hidden = listed.length === 0;
  keep(byId("needs"), listed, JSON.stringify, row);
}

/** @param {Need} need */
function row({ id, title, text, code = [], output }) {
  const lead = el("b", {}, ...prose(title));
  return el(
    "li",
    {},
    id ? itemLink(id, "link", lead) : lead,
    ...prose(text ? ` ${text}` : ""),
    ...code.flatMap((name) => [" ", el("code", {}, name)]),
    output && el("pre", { class: "body" }, output),
  );
}
