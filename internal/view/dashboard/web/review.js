// The way through the finished items: which have been looked at, and which comes next.

import { act } from "./api.js";
import { byId, say } from "./dom.js";
import { count } from "./format.js";
import { go, here } from "./place.js";
import { isUnseen, run, toReview } from "./run.js";

/** @import { Item } from "./types.js" */

for (const id of ["review", "item-next"]) byId(id).addEventListener("click", openUnseen);

export function showReview() {
  const unseen = toReview().filter(isUnseen);
  say(byId("review-left"), `Review ${count(unseen.length, "item")}`);
  byId("review").hidden = unseen.length === 0;

  const others = unseen.filter(({ id }) => id !== here().id).length;
  say(byId("item-left"), others > 0 ? `Next (${others} left)` : "All looked at");
  byId("item-next").hidden = toReview().length === 0;
}

/** Opens the next item that has not been looked at, or else closes the one that is open. */
export function openUnseen() {
  const items = [...run.items.values()];
  const after = items.findIndex(({ id }) => id === here().id) + 1;
  go([...items.slice(after), ...items.slice(0, after)].find((item) => isUnseen(item) && item.id !== here().id)?.id ?? "");
}

/** @param {1 | -1} step */
export function openNeighbour(step) {
  const ids = [...run.items.keys()];
  const id = ids[ids.indexOf(here().id) + step];
  if (id) go(id);
}

/** @param {Item} item whose change is on the screen */
export function markSeen(item) {
  if (!item.finish || !isUnseen(item) || document.hidden) return;
  act("seen", { key: item.finish.key }).catch(() => {}); // It then stays marked as not looked at, which is safe.
}
