// One item, in a drawer. Its id is the address's fragment, so it can be linked to and Back closes it.

import { read } from "./api.js";
import { drawDiff } from "./diff.js";
import { byId, choices, el, empty, fill, prose, say, sentence } from "./dom.js";
import { Feed } from "./feed.js";
import { cost, count, dotted, duration } from "./format.js";
import { progressOf, run, standing } from "./run.js";

/** @import { Details, Item, Update } from "./types.js" */

const drawer = /** @type {HTMLDialogElement} */ (byId("item"));
const feed = new Feed(byId("item-feed"));

let id = "";
/** @type {"All" | "Exchange" | "Checks" | "Reviews" | "Diff"} */
let view = "All";
/** The label that the details and the diff were read under. They change only when it does. */
let readAt = "";

choices(byId("item-views"), ["All", "Exchange", "Checks", "Reviews", "Diff"], view, (name) => {
  view = name;
  showView();
});
addEventListener("hashchange", follow);
drawer.addEventListener("close", () => {
  if (drawer.open) return;
  id = "";
  history.replaceState(null, "", location.pathname);
});

/** @param {Update} update */
export function showItem(update) {
  if (update.whole) {
    follow();
  } else if (drawer.open) {
    feed.hear(update);
    showHead();
  }
}

function follow() {
  id = location.hash.slice(1);
  if (!run.items.has(id)) {
    drawer.close();
    return;
  }
  readAt = "";
  fill(byId("item-details"));
  fill(byId("item-diff"));
  if (!drawer.open) drawer.showModal();
  showHead();
  showView();
}

function showHead() {
  const item = run.items.get(id);
  if (!item) {
    say(byId("item-state"), "This item has left the plan");
    return;
  }
  const { state, label } = standing(item);
  drawer.dataset.state = state;
  say(byId("item-state"), dotted(`Item ${item.index}`, label, cost(run.spend.get(id))));
  say(byId("item-action"), progressOf(id)?.action);
  if (label === readAt) return;
  fill(byId("item-title"), ...prose(item.title));
  load(byId("item-details"), "", (/** @type {Details} */ details) => describe(item, details));
  if (readAt && view === "Diff") showView();
  readAt = label;
}

function showView() {
  byId("item-feed").hidden = view === "Diff";
  byId("item-diff").hidden = view !== "Diff";
  if (view === "Diff") load(byId("item-diff"), "/diff", drawDiff);
  else feed.show(view, id);
}

/**
 * @template Value
 * @param {HTMLElement} box
 * @param {string} path
 * @param {(value: Value) => import("./dom.js").Child[]} draw
 */
async function load(box, path, draw) {
  const asked = id;
  const children = await read(`items/${encodeURIComponent(id)}${path}`).then(
    (value) => draw(/** @type {Value} */ (value)),
    (error) => [empty(sentence(error))],
  );
  if (asked === id) fill(box, ...children);
}

/**
 * @param {Item} item
 * @param {Details} details
 */
function describe(item, { text, scenarios, finished }) {
  const rest = text.startsWith(item.title) ? text.slice(item.title.length).replace(/^\n/, "") : text;
  const after = item.after?.slice(0, 20).map((other) => run.items.get(other)?.index);
  const took = finished && duration((Date.parse(finished.ended) - Date.parse(finished.began)) / 1000);
  return [
    rest.trim() && el("p", { class: "body" }, ...prose(rest)),
    ...section("Scenarios", scenarios),
    ...section("Comes after", after?.length ? [`${after.length > 1 ? "Items" : "Item"} ${after.join(", ")}`] : []),
    ...section(`Done in ${took} and ${count(finished?.attempts ?? 0, "attempt")}`, finished && [finished.summary]),
    ...section(
      "Review notes",
      finished?.notes?.map(({ file, issue }) => (file ? `\`${file}\`: ${issue}` : issue)),
    ),
    ...section("Changed, but held by no checkpoint", finished?.omitted),
  ];
}

/**
 * @param {string} title
 * @param {string[]} lines
 */
function section(title, lines = []) {
  if (lines.length === 0) return [];
  return [el("h3", { class: "label" }, title), ...lines.map((line) => el("p", {}, ...prose(line)))];
}
