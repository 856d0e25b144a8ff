// The items in progress, and what each is doing.

import { byId, el, empty, fill, itemLink, itemTitle, keep, part, say } from "./dom.js";
import { dotted, duration, secondsSince } from "./format.js";
import { rove } from "./roving.js";
import { run, standing } from "./run.js";

/** @import { InProgress, Status } from "./types.js" */

rove(byId("now"), "a");

/** @param {Status} status */
export function showNow(status) {
  const list = byId("now");
  byId("now-card").hidden = !status.active && status.in_progress.length === 0;
  if (status.in_progress.length === 0) {
    fill(list, el("li", {}, empty("Getting ready for the next item.")));
    return;
  }
  const rows = keep(list, status.in_progress, ({ id }) => id, row);
  status.in_progress.forEach((progress, i) => {
    const link = part(rows[i], "item");
    const { id, index, item: title } = progress;
    const { state, label } = standing(run.items.get(id) ?? { id, index, title, kind: "work", state: "ready" });
    const facts = dotted(
      label,
      status.active && duration(secondsSince(progress.began)),
      progress.lane > 0 && `lane ${progress.lane}`,
      progress.attempts > 1 && `attempt ${progress.attempts}`,
      progress.by,
    );
    if (link.dataset.state !== state) link.dataset.state = state;
    say(part(link, "number"), String(index));
    say(part(link, "facts"), facts);
    say(part(link, "action"), progress.action);
  });
}

/** @param {InProgress} progress */
function row({ id, index, item }) {
  return el(
    "li",
    {},
    itemLink(id, "item", itemTitle(index, item), el("span", { class: "facts" }), el("span", { class: "action" })),
  );
}
