// The person's other runs, as `leopold runs` lists them.

import { read } from "./api.js";
import { byId, el, keep } from "./dom.js";

/** @import { OtherRun } from "./types.js" */

// No update tells of other projects, so they are asked after.
setInterval(showOtherRuns, 20_000);
document.addEventListener("visibilitychange", showOtherRuns);

export async function showOtherRuns() {
  if (document.hidden) return;
  /** @type {OtherRun[] | undefined} */
  const runs = await read("runs").catch(() => undefined); // The page says so if it has lost the server.
  if (!runs) return;

  byId("runs-card").hidden = runs.length === 0;
  keep(byId("runs"), runs, JSON.stringify, row);
}

/** @param {OtherRun} other */
function row({ place, verdict, figures }) {
  return el(
    "li",
    { class: "item", "data-tone": verdict.tone },
    el("span", { class: "title" }, place),
    el("span", { class: "facts" }, verdict.headline),
    el("span", { class: "note" }, figures),
  );
}
