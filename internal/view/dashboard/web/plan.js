// The plan: as a graph, as a list, or only what is there to review. A long one is shown a page at a time.
// It follows the run until the person touches it, and then stays where they have put it.

import { byId, choices, el, empty, fill, itemLink, itemTitle, keep, part, prose, say } from "./dom.js";
import { count, dotted } from "./format.js";
import { drawGraph } from "./graph.js";
import { rove } from "./roving.js";
import { isUnseen, progressOf, run, spendingOf, standing, toReview } from "./run.js";

/** @import { Item, Update } from "./types.js" */

const pageSize = 40;
const padding = 20;
const views = /** @type {const} */ (["Graph", "List", "Finished"]);

const box = byId("plan");
const find = /** @type {HTMLInputElement} */ (byId("find"));
const back = /** @type {HTMLButtonElement} */ (byId("pager-back"));
const on = /** @type {HTMLButtonElement} */ (byId("pager-on"));

/** @type {(typeof views)[number] | undefined} */
let view;
let page = 0;
let following = true;
/** Where the box was last scrolled to from here. Any other place is the person's doing. */
let scrolledTo = "0 0";
/** @type {Item[]} */
let shown = [];
/** What the graph was laid out for. */
let shape = "";

const press = choices(byId("plan-views"), views, "Graph", (name) => {
  view = name;
  turnTo(0, true);
});
rove(box, ".item");
find.addEventListener("input", () => turnTo(0, find.value === ""));
find.addEventListener("keydown", ({ key }) => key === "Enter" && box.querySelector("a")?.focus());
back.addEventListener("click", () => turnTo(page - 1, false));
on.addEventListener("click", () => turnTo(page + 1, false));
byId("follow").addEventListener("click", () => turnTo(0, true));
box.addEventListener("focusin", stay);
box.addEventListener("pointerdown", stay);
box.addEventListener("scroll", () => scrollPlace() !== scrolledTo && stay());
new ResizeObserver(() => view && requestAnimationFrame(draw)).observe(box);

/** @param {Update} update */
export function showPlan(update) {
  if (!view) {
    const morning = !run.status?.active && toReview().length > 0;
    view = morning ? "Finished" : matchMedia("(width < 640px)").matches ? "List" : "Graph";
    press(view);
  }
  if (scrollPlace() !== scrolledTo) following = false; // The event that says so may be a frame away.

  if (update.items || update.replanned) choose();
  if (update.items || update.replanned || update.status || update.seen) draw();
}

function scrollPlace() {
  return `${Math.round(box.scrollLeft)} ${Math.round(box.scrollTop)}`;
}

function stay() {
  following = false;
  offerToFollow();
}

function offerToFollow() {
  const hidesSome = !byId("pager").hidden || box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;
  byId("follow").hidden = following || !run.status?.active || view === "Finished" || find.value !== "" || !hidesSome;
}

/**
 * @param {number} to
 * @param {boolean} follow
 */
function turnTo(to, follow) {
  page = to;
  following = follow;
  box.scrollTo(0, 0);
  scrolledTo = scrollPlace();
  choose();
  draw();
}

/** Works out which items are on the page. */
function choose() {
  const listed = view === "Finished" ? toReview() : [...run.items.values()].filter(({ state }) => state !== "gone");
  const found = listed.filter(matcher(find.value));
  const firstOpen = found.findIndex(({ state }) => state === "ready" || state === "waiting");
  if (following && firstOpen >= 0 && !isPointedAt()) page = Math.floor(firstOpen / pageSize);

  const last = Math.max(Math.ceil(found.length / pageSize) - 1, 0);
  page = Math.min(page, last);
  shown = found.slice(page * pageSize, (page + 1) * pageSize);

  byId("pager").hidden = last === 0;
  say(byId("pager-range"), `${page * pageSize + 1} to ${page * pageSize + shown.length} of ${found.length}`);
  back.disabled = page === 0;
  on.disabled = page === last;
}

/** On a touch screen, what was touched last counts as hovered for ever. */
function isPointedAt() {
  return matchMedia("(hover: hover)").matches && box.matches(":hover");
}

/**
 * @param {string} typed
 * @returns {(item: Item) => boolean}
 */
function matcher(typed) {
  const wanted = typed.trim().toLowerCase();
  const number = Number(/^(?:item\s*)?#?(\d+)$/.exec(wanted)?.[1]);
  return ({ index, title }) => index === number || title.toLowerCase().includes(wanted);
}

function draw() {
  box.className = view?.toLowerCase() ?? "";
  fill(byId("plan-empty"), shown.length === 0 && empty(whyEmpty()));
  const nodes = keep(byId("nodes"), shown, ({ id }) => id, node);
  shown.forEach((item, i) => label(nodes[i], item));

  const links = shown.map(({ id, after, routes }) => [id, after, routes]);
  const wanted = JSON.stringify([box.clientWidth, links]);
  if (view === "Graph" && wanted !== shape) {
    shape = wanted;
    drawGraph(part(box, "canvas"), shown, nodes, box.clientWidth - 2 * padding);
  } else if (view !== "Graph") {
    shape = "";
  }

  const begun = nodes[shown.findIndex(({ id }) => progressOf(id))];
  if (following && begun && !isPointedAt()) {
    box.scrollTo(begun.offsetLeft - (box.clientWidth - begun.offsetWidth) / 2, begun.offsetTop - box.clientHeight / 2);
  }
  if (following) scrolledTo = scrollPlace();
  offerToFollow();
}

function whyEmpty() {
  if (find.value) return "No item matches.";
  return view === "Finished" ? "No finished item waits for review." : "Add checkboxes to `.leopold/PLAN.md`.";
}

/** @param {Item} item */
function node({ id, index, title }) {
  const link = itemLink(id, "item", itemTitle(index, title), el("span", { class: "facts" }), el("span", { class: "gist" }));
  link.title = title;
  return link;
}

/**
 * @param {HTMLElement | undefined} element
 * @param {Item} item
 */
function label(element, item) {
  if (!element) return;
  const { finish } = item;
  const { state, label } = standing(item);
  element.dataset.state = state;
  element.classList.toggle("unseen", isUnseen(item));
  say(part(element, "number"), String(item.index));

  const words = isUnseen(item) ? "To review" : label;
  const more = view === "Finished" && finish && [finish.doubts && count(finish.doubts, "doubt"), count(finish.files, "file")];
  say(part(element, "facts"), dotted(words, item.kind !== "work" && `@${item.kind}`, ...(more || []), spendingOf(item)?.cost));

  const gist = part(element, "gist");
  if (gist.dataset.of !== (finish?.key ?? "")) fill(gist, ...prose(finish?.gist ?? "")).dataset.of = finish?.key ?? "";
}
