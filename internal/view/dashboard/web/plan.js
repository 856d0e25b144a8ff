// The plan, as a graph or a list. A long one is shown a page at a time, which follows the run until the person turns it.

import { byId, choices, el, empty, fill, itemLink, itemTitle, measure, part, say } from "./dom.js";
import { cost, dotted } from "./format.js";
import { arrange, nodeHeight } from "./layout.js";
import { progressOf, run, standing } from "./run.js";

/** @import { Item, Update } from "./types.js" */

const pageSize = 40;
const padding = 20;
const box = byId("plan");
const find = /** @type {HTMLInputElement} */ (byId("find"));
const back = /** @type {HTMLButtonElement} */ (byId("pager-back"));
const on = /** @type {HTMLButtonElement} */ (byId("pager-on"));

/** @type {"Graph" | "List"} */
let view = matchMedia("(width < 640px)").matches ? "List" : "Graph";
/** @type {number | undefined} */
let turnedTo;
let page = 0;
/** @type {Item[]} */
let shown = [];
/** What the nodes were made from. While it holds they are only restyled, and so keep focus. */
let shape = "";
/** @type {Map<string, HTMLElement>} */
let nodes = new Map();

choices(byId("plan-views"), ["Graph", "List"], view, (name) => {
  view = name;
  turn(turnedTo);
});
find.addEventListener("input", () => turn(find.value ? 0 : undefined));
back.addEventListener("click", () => turn(page - 1));
on.addEventListener("click", () => turn(page + 1));
new ResizeObserver(() => run.status && requestAnimationFrame(draw)).observe(box);

/** @param {Update} update */
export function showPlan(update) {
  say(byId("plan-problem"), run.status?.plan_problem);
  if (update.items || update.replanned) turn(turnedTo);
  else if (update.status || update.spend) draw();
}

/** @param {number | undefined} to a page, or undefined for that of the first open item */
function turn(to) {
  const wanted = find.value.trim().toLowerCase();
  const all = [...run.items.values()].filter(
    ({ index, title }) => !wanted || String(index) === wanted.replace("#", "") || title.toLowerCase().includes(wanted),
  );
  const firstOpen = all.findIndex(({ state }) => state === "ready" || state === "waiting");
  const last = Math.max(Math.ceil(all.length / pageSize) - 1, 0);
  turnedTo = to;
  page = Math.min(to ?? Math.floor(Math.max(firstOpen, 0) / pageSize), last);
  shown = all.slice(page * pageSize, (page + 1) * pageSize);

  find.hidden = run.items.size <= pageSize && !wanted;
  byId("pager").hidden = last === 0;
  say(byId("pager-range"), `${page * pageSize + 1} to ${page * pageSize + shown.length} of ${all.length}`);
  back.disabled = page === 0;
  on.disabled = page === last;
  draw();
}

function draw() {
  const now = JSON.stringify([view, box.clientWidth, find.value, shown.map((item) => ({ ...item, state: "" }))]);
  const rebuilt = now !== shape;
  if (rebuilt) {
    shape = now;
    nodes = new Map(shown.map((item) => [item.id, node(item)]));
    box.className = view === "Graph" ? "graph" : "list";
    if (shown.length === 0) fill(box, empty(find.value ? "No item matches." : "Add checkboxes to `.leopold/PLAN.md`."));
    else if (view === "Graph") fill(box, graph());
    else fill(box, ...nodes.values());
  }
  let begun;
  for (const item of shown) {
    const element = nodes.get(item.id);
    if (!element) continue;
    const { state, label } = standing(item);
    if (progressOf(item.id) && element.dataset.state !== state) begun ??= element;
    element.dataset.state = state;
    say(part(element, "facts"), dotted(label, item.kind !== "work" && `@${item.kind}`, cost(run.spend.get(item.id))));
  }
  if (begun && (rebuilt || !box.matches(":hover, :focus-within"))) {
    box.scrollTo(begun.offsetLeft - (box.clientWidth - begun.offsetWidth) / 2, begun.offsetTop - box.clientHeight / 2);
  }
}

/** @param {Item} item */
function node({ id, index, title }) {
  const link = itemLink(id, "item", itemTitle(index, title), el("span", { class: "facts" }));
  link.title = title;
  return link;
}

function graph() {
  const { places, edges, nodeWidth } = arrange(shown, box.clientWidth - 2 * padding);
  const corners = [...places.values()];
  for (const [id, element] of nodes) measure(element, { ...places.get(id) });
  const arrow = svg("marker", {
    id: "arrow",
    viewBox: "0 0 6 6",
    refX: "6",
    refY: "3",
    markerWidth: "4",
    markerHeight: "4",
    orient: "auto",
  });
  arrow.append(svg("path", { d: "M0,0 L6,3 L0,6 Z" }));
  const lines = svg("svg", { "aria-hidden": "true" });
  lines.append(arrow, ...edges.map(({ path, route }) => svg("path", { d: path, class: route ? "edge route" : "edge" })));
  return measure(el("div", { class: "canvas" }, lines, ...nodes.values()), {
    "node-width": nodeWidth,
    "node-height": nodeHeight,
    width: Math.max(...corners.map(({ x }) => x)) + nodeWidth,
    height: Math.max(...corners.map(({ y }) => y)) + nodeHeight,
  });
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
