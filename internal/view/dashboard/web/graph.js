// The plan drawn as a graph.

import { measure } from "./dom.js";
import { arrange, nodeHeight } from "./layout.js";

/** @import { Item } from "./types.js" */

/**
 * Puts each item's node in its place on the canvas, and draws the edges between them.
 * @param {HTMLElement} canvas
 * @param {Item[]} items
 * @param {HTMLElement[]} nodes
 * @param {number} width
 */
export function drawGraph(canvas, items, nodes, width) {
  const { places, edges, nodeWidth } = arrange(items, width);
  items.forEach(({ id }, i) => nodes[i] && measure(nodes[i], { ...places.get(id) }));
  canvas.querySelector(".edges")?.replaceChildren(...edges.map(edge));

  const corners = [...places.values()];
  measure(canvas, {
    "node-width": nodeWidth,
    "node-height": nodeHeight,
    width: Math.max(0, ...corners.map(({ x }) => x + nodeWidth)),
    height: Math.max(0, ...corners.map(({ y }) => y + nodeHeight)),
  });
}

/** @param {{path: string, route: boolean}} link */
function edge({ path, route }) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "path");
  element.setAttribute("d", path);
  element.setAttribute("class", route ? "edge route" : "edge");
  return element;
}
