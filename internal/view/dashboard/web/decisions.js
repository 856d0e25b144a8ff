// The decisions, riskiest first, each with its reversal.

import { byId, el, empty, fill, itemLink, keep, prose } from "./dom.js";
import { rove } from "./roving.js";
import { run } from "./run.js";

/** @import { Decision } from "./types.js" */

const step = 20;
let shown = step;

rove(byId("decisions"), "a, summary");

export function showDecisions() {
  const { decisions } = run;
  const list = byId("decisions");
  if (decisions.length === 0) {
    fill(list, empty("None yet. What the conductor decides from your charter appears here, with the way to reverse it."));
    return;
  }
  keep(list, decisions.slice(0, shown), JSON.stringify, decisionCard);
  if (decisions.length > shown) {
    const more = el("button", { class: "more", type: "button" }, `Show more (${decisions.length - shown} left)`);
    more.addEventListener("click", () => {
      shown += step;
      showDecisions();
    });
    list.append(more);
  }
}

/** @param {Decision} decision */
export function decisionCard({ number, id, title, risk, yours, when, fork, charter, decision, why, reversal }) {
  const heading = [el("span", { class: "number" }, `D${number}`), ...prose(title)];
  const reasons = [field("Fork", fork), field("Why", why), field("Charter", charter), field("Made", when)].filter(Boolean);
  return el(
    "article",
    {},
    el("h3", {}, ...(id ? [itemLink(id, "link", ...heading)] : heading)),
    risk && el("span", { class: "tag", "data-tone": yours ? "neutral" : "caution" }, risk),
    el("p", {}, ...prose(decision)),
    field("To reverse", reversal),
    reasons.length > 0 && el("details", {}, el("summary", {}, "Reasons"), ...reasons),
  );
}

/**
 * @param {string} label
 * @param {string | undefined} text
 */
function field(label, text) {
  return text && el("p", { class: "reason" }, el("b", {}, `${label}: `), ...prose(text));
}
