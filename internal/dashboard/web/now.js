// The items in progress, and what each is doing.

import { byId, el, empty, fill, itemLink, keep, prose } from "./dom.js";
import { dotted, duration, secondsSince } from "./format.js";
import { run, standing } from "./run.js";

/** @import { Status } from "./types.js" */

/** @param {Status} status */
export function showNow(status) {
  const list = byId("now");
  byId("now-card").hidden = status.condition === "complete";
  if (status.in_progress.length === 0) {
    fill(list, el("li", {}, empty(status.active ? "Getting ready for the next item." : "No item is half done.")));
    return;
  }
  const rows = keep(
    list,
    status.in_progress,
    ({ id }) => id,
    ({ id }) => el("li", {}, itemLink(id, "item")),
  );
  status.in_progress.forEach((progress, i) => {
    const link = rows[i]?.querySelector("a");
    if (!link) return;
    const { id, index, item: title } = progress;
    const { state, label } = standing(run.items.get(id) ?? { id, index, title, kind: "work", state: "ready" });
    const facts = dotted(
      label,
      status.active && duration(secondsSince(progress.began)),
      progress.lane > 0 && `lane ${progress.lane}`,
      progress.attempts > 1 && `attempt ${progress.attempts}`,
    );
    link.dataset.state = state;
    fill(
      link,
      el("span", { class: "title" }, el("span", { class: "number" }, String(index)), ...prose(title)),
      el("span", { class: "facts" }, facts),
      progress.action && el("span", { class: "action" }, progress.action),
    );
  });
}
