// The decisions, riskiest first, each with its reversal.

import { byId, el, empty, fill, keep, prose } from "./dom.js";

/** @import { Decision } from "./types.js" */

const step = 20;
let shown = step;

/** @param {Decision[]} decisions */
export function showDecisions(decisions) {
  const list = byId("decisions");
  if (decisions.length === 0) {
    fill(list, empty("None yet. What the conductor decides from your charter appears here, with the way to reverse it."));
    return;
  }
  keep(list, decisions.slice(0, shown), (decision) => JSON.stringify(decision), card);
  if (decisions.length > shown) {
    const more = el("button", { class: "more", type: "button" }, `Show more (${decisions.length - shown} left)`);
    more.addEventListener("click", () => {
      shown += step;
      showDecisions(decisions);
    });
    list.append(more);
  }
}

/** @param {Decision} decision */
function card({ number, title, risk, fork, charter, decision, why, reversal }) {
  const reasons = [field("Fork", fork), field("Why", why), field("Charter", charter)].filter(Boolean);
  return el(
    "article",
    {},
    el("h3", {}, el("span", { class: "number" }, `D${number}`), ...prose(title)),
    risk && el("span", { class: "tag", "data-tone": risk === "your own" ? "neutral" : "caution" }, risk),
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
  return text && el("p", { class: "field" }, el("b", {}, `${label}: `), ...prose(text));
}
