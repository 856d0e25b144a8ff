// Where the nodes and edges of the plan's graph go.

import { Graph, layout } from "./dagre/dagre.js";

/** @import { Item } from "./types.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{from: string, to: string, route: boolean}} Link */
/** @typedef {{places: Map<string, Point>, edges: (Link & {path: string})[], nodeWidth: number}} Drawing */

export const nodeHeight = 66;
const gap = { x: 44, y: 14 };
const narrowest = 164;
const widest = 240;

/**
 * Lays items out for a width, which the drawing exceeds only if the plan is too deep for it.
 * A plain sequence winds back and forth, and items that touch no other fill rows below.
 * @param {Item[]} items
 * @param {number} width
 * @returns {Drawing}
 */
export function arrange(items, width) {
  const links = linksOf(items);
  const linked = new Set(links.flatMap(({ from, to }) => [from, to]));
  const joined = items.map(({ id }) => id).filter((id) => linked.has(id));
  const isSequence = links.length === joined.length - 1 && links.every((l, i) => l.from === joined[i] && l.to === joined[i + 1]);
  const fits = Math.max(Math.floor((width + gap.x) / (narrowest + gap.x)), 1);
  const columns = isSequence || links.length === 0 ? fits : depth(joined, links);
  const nodeWidth = Math.min(Math.max(Math.floor((width + gap.x) / columns) - gap.x, narrowest), widest);
  const drawing = isSequence ? wind(joined, links, columns, nodeWidth) : layer(joined, links, nodeWidth);

  const top = Math.max(0, ...[...drawing.places.values()].map(({ y }) => y + nodeHeight + gap.y));
  const perRow = Math.max(Math.floor((width + gap.x) / (nodeWidth + gap.x)), 1);
  items
    .filter(({ id }) => !linked.has(id))
    .forEach(({ id }, i) => {
      drawing.places.set(id, { x: (i % perRow) * (nodeWidth + gap.x), y: top + Math.floor(i / perRow) * (nodeHeight + gap.y) });
    });
  return drawing;
}

/**
 * The links between these items, less each dependency that a longer path implies.
 * @param {Item[]} items
 * @returns {Link[]}
 */
function linksOf(items) {
  const ids = new Set(items.map(({ id }) => id));
  const after = new Map(items.map((item) => [item.id, [...new Set(item.after)].filter((id) => ids.has(id))]));
  /** @type {Map<string, Set<string>>} */
  const known = new Map();
  /** @type {(id: string) => Set<string>} */
  const ancestors = (id) => {
    let found = known.get(id);
    if (!found) {
      known.set(id, (found = new Set())); // Set first, so that a plan with a cycle is drawn too.
      for (const parent of after.get(id) ?? []) for (const ancestor of [parent, ...ancestors(parent)]) found.add(ancestor);
    }
    return found;
  };
  const routes = items.flatMap(({ id, routes = [] }) =>
    routes.filter((to) => ids.has(to)).map((to) => ({ from: id, to, route: true })),
  );
  const needs = [...after].flatMap(([to, parents]) =>
    parents
      .filter((from) => !parents.some((other) => other !== from && ancestors(other).has(from)))
      .filter((from) => !routes.some((route) => route.from === from && route.to === to))
      .map((from) => ({ from, to, route: false })),
  );
  return [...needs, ...routes].filter(({ from, to }) => from !== to);
}

/**
 * The number of items on the longest path.
 * @param {string[]} ids
 * @param {Link[]} links
 */
function depth(ids, links) {
  const level = new Map(ids.map((id) => [id, 1]));
  for (let round = 1; round < ids.length; round++) {
    for (const { from, to } of links) level.set(to, Math.max(level.get(to) ?? 1, (level.get(from) ?? 1) + 1));
  }
  return Math.max(...level.values());
}

/**
 * @param {string[]} ids
 * @param {Link[]} links
 * @param {number} columns
 * @param {number} nodeWidth
 * @returns {Drawing}
 */
function wind(ids, links, columns, nodeWidth) {
  const place = (/** @type {number} */ i) => {
    const row = Math.floor(i / columns);
    const column = row % 2 ? columns - 1 - (i % columns) : i % columns;
    return { x: column * (nodeWidth + gap.x), y: row * (nodeHeight + 2 * gap.y) };
  };
  const edges = links.map((link, i) => {
    const [a, b] = [place(i), place(i + 1)];
    if (a.y !== b.y) return { ...link, path: `M${a.x + nodeWidth / 2},${a.y + nodeHeight} V${b.y}` };
    const [start, end] = a.x < b.x ? [a.x + nodeWidth, b.x] : [a.x, b.x + nodeWidth];
    return { ...link, path: `M${start},${a.y + nodeHeight / 2} H${end}` };
  });
  return { places: new Map(ids.map((id, i) => [id, place(i)])), edges, nodeWidth };
}

/**
 * @param {string[]} ids
 * @param {Link[]} links
 * @param {number} nodeWidth
 * @returns {Drawing}
 */
function layer(ids, links, nodeWidth) {
  const graph = upright(ids, links, nodeWidth);
  const half = nodeWidth / 2;
  const edges = links.map((link) => {
    const [a, b] = [graph.node(link.from), graph.node(link.to)];
    // Of dagre's points, every second one is where the edge passes a column, clear of its nodes.
    const passes = graph.edge(link.from, link.to).points.filter((_, i, all) => i % 2 === 0 && i > 0 && i < all.length - 1);
    let at = { x: a.x + half, y: a.y };
    let path = `M${at.x},${at.y}`;
    for (const stop of [...passes, b]) {
      const middle = (at.x + stop.x - half) / 2;
      path += ` C${middle},${at.y} ${middle - 4},${stop.y} ${stop.x - half - 4},${stop.y} H${stop.x + (stop === b ? -half : half)}`;
      at = { x: stop.x + half, y: stop.y };
    }
    return { ...link, path };
  });
  const corner = (/** @type {Point} */ centre) => ({ x: centre.x - half, y: centre.y - nodeHeight / 2 });
  return { places: new Map(ids.map((id) => [id, corner(graph.node(id))])), edges, nodeWidth };
}

/**
 * To dagre a drawing and its mirror image are equally good. This returns the one with more of the earlier items on top.
 * @param {string[]} ids in plan order
 * @param {Link[]} links
 * @param {number} nodeWidth
 */
function upright(ids, links, nodeWidth) {
  /** @param {"UL" | "UR"} align to the top, or to the bottom */
  function laidOut(align) {
    const graph = new Graph().setGraph({ rankdir: "LR", align, nodesep: gap.y, ranksep: gap.x, edgesep: 0 });
    for (const id of ids.toReversed()) graph.setNode(id, { width: nodeWidth, height: nodeHeight });
    for (const { from, to } of links.toReversed()) graph.setEdge(from, to, {});
    if (ids.length > 0) layout(graph);
    return graph;
  }

  const graph = laidOut("UL");
  const nodes = ids.map((id) => graph.node(id));
  const pairs = nodes.flatMap((a, i) => nodes.slice(i + 1).map((b) => (a.x === b.x ? Math.sign(a.y - b.y) : 0)));
  if (pairs.reduce((sum, sign) => sum + sign, 0) <= 0) return graph;

  const mirrored = laidOut("UR");
  const points = [...ids.map((id) => mirrored.node(id)), ...links.flatMap(({ from, to }) => mirrored.edge(from, to).points)];
  const bottom = Math.max(...points.map(({ y }) => y));
  for (const point of new Set(points)) point.y = bottom - point.y + nodeHeight / 2;
  return mirrored;
}
