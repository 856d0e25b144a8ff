// One item, in a drawer: its change, and what happened in it.

import { describe } from "./account.js";
import { read } from "./api.js";
import { showChange } from "./diff.js";
import { byId, choices, empty, fill, prose, say, sentence } from "./dom.js";
import { Feed } from "./feed.js";
import { dotted } from "./format.js";
import { go, here, noteTab } from "./place.js";
import { markSeen, showReview } from "./review.js";
import { showRevise } from "./revise.js";
import { progressOf, run, spendingOf, standing } from "./run.js";

/** @import { Change, Details, Item, Update } from "./types.js" */

const tabs = /** @type {const} */ (["Change", "Activity", "Exchange", "Checks", "Reviews"]);

const drawer = /** @type {HTMLDialogElement} */ (byId("item"));
const changePane = byId("item-change");
const feed = new Feed(byId("item-feed"));

let id = "";
/** @type {(typeof tabs)[number]} */
let tab = "Change";
/** How the item stood when its details and its diff were read. They change only when that does. */
let readAt = "";
/** Counts the readings, so that a late reply to an earlier one is dropped. */
let round = 0;
/** @type {Details | undefined} */
let details;
let described = "";

const press = choices(byId("item-tabs"), tabs, tab, (name) => {
  noteTab(name);
  showTab(name);
  const item = run.items.get(id);
  if (name === "Change" && item && !item.finish) load(item); // Its worker may have gone on since.
});
addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", noteLookedAt);
drawer.addEventListener("close", () => drawer.open || go(""));

/** @param {Update} update */
export function showDrawer(update) {
  if (update.whole) readAt = "";
  if (id === "") {
    if (update.whole) follow();
    return;
  }
  if (tab !== "Change") feed.hear(update);
  showItem();
}

function follow() {
  const wanted = run.items.has(here().id) ? here().id : "";
  showReview();
  if (wanted === id) return;

  id = wanted;
  readAt = "";
  round++;
  details = undefined;
  described = "";
  fill(byId("item-details"));
  fill(byId("item-diff"));
  if (id === "") {
    drawer.close();
    return;
  }

  if (!drawer.open) drawer.showModal();
  const begun = progressOf(id) && !run.items.get(id)?.finish;
  showTab(tabs.find((name) => name === here().tab) ?? (begun ? "Activity" : "Change"));
  noteTab(tab);
  byId(tab === "Change" ? "item-change" : "item-feed").focus();
  showItem();
}

/** @param {(typeof tabs)[number]} name */
function showTab(name) {
  tab = name;
  press(name);
  changePane.hidden = name !== "Change";
  byId("item-feed").hidden = name === "Change";
  if (name !== "Change") feed.show(name === "Activity" ? "All" : name, id);
  else noteLookedAt();
}

function showItem() {
  const item = run.items.get(id);
  if (!item) {
    say(byId("item-state"), "This item has left the plan, or has been reworded");
    return;
  }

  const { state, label } = standing(item);
  drawer.dataset.state = state;
  say(byId("item-state"), dotted(`Item ${item.index}`, label, spendingOf(item)?.cost, progressOf(id)?.by));
  showRevise(item);
  holdPlace(() => showDetails(item));

  const stands = `${label} ${item.finish?.key}`;
  if (stands === readAt) return;
  readAt = stands;
  fill(byId("item-title"), ...prose(item.title));
  load(item);
}

/** @param {Item} item */
async function load(item) {
  const asked = ++round;
  const path = `items/${encodeURIComponent(item.id)}`;
  /** @type {[PromiseSettledResult<Details>, PromiseSettledResult<Change>]} */
  const [told, changed] = await Promise.allSettled([read(path), read(`${path}/diff`)]);
  if (asked !== round) return;

  holdPlace(() => {
    if (told.status === "fulfilled") details = told.value;
    else if (!details) fill(byId("item-details"), empty(sentence(told.reason)));
    showDetails(item);
    if (changed.status === "fulfilled") showChange(item, changed.value);
    else if (!byId("item-diff").querySelector(".file")) fill(byId("item-diff"), empty(sentence(changed.reason)));
  });
  noteLookedAt();
}

/** @param {Item} item */
function showDetails(item) {
  const source = JSON.stringify([details, item, run.decisions.length]);
  if (!details || source === described) return;
  described = source;
  fill(byId("item-details"), ...describe(item, details));
}

function noteLookedAt() {
  const item = run.items.get(id);
  if (item && details && tab === "Change") markSeen(item);
}

/**
 * Keeps the file that is being read where it is on the screen, whatever redraw does to it or above it.
 * @param {() => void} redraw
 */
function holdPlace(redraw) {
  const files = () => /** @type {HTMLElement[]} */ ([...changePane.querySelectorAll(".file")]);
  const edge = changePane.getBoundingClientRect().top;
  const file = changePane.scrollTop > 0 ? files().find((element) => element.getBoundingClientRect().bottom > edge) : undefined;
  const top = file?.getBoundingClientRect().top ?? 0;

  redraw();
  const now = file && files().find((element) => element.dataset.path === file.dataset.path);
  const moved = now ? now.getBoundingClientRect().top - top : 0;
  if (moved !== 0) changePane.scrollTop += moved;
}
