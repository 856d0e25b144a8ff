// The lanes over time. Each span is placed once, in seconds, and the style sheet scales them all as the run goes on.

import { byId, el, empty, fill, itemLink, keep, measure } from "./dom.js";
import { duration, secondsSince } from "./format.js";

/** @import { Span, Status, Update } from "./types.js" */

const keptSpans = 600;
const box = byId("timeline");
const axis = el("div", { class: "axis", "aria-hidden": "true" });

/** @type {Map<number, {row: HTMLElement, closed: HTMLElement, open: HTMLElement}>} */
const lanes = new Map();
/** @type {{span: Span, element: HTMLElement}[]} */
let placed = [];
let end = 0;

// Hundreds of spans are slow to lay out, and under a long plan they are out of sight.
new IntersectionObserver((changes) => box.classList.toggle("in-sight", changes.at(-1)?.isIntersecting), {
  rootMargin: "100px",
}).observe(box);

/**
 * @param {Update} update
 * @param {Status} status
 */
export function showTimeline(update, status) {
  if (update.retimed) {
    lanes.clear();
    placed = [];
    end = 0;
    fill(box, empty("Each item's work, checks and review appear here as they happen."));
  }
  for (const span of update.spans ?? []) {
    const element = bar(span, duration(span.to - span.from));
    lane(span.lane).closed.append(measure(element, { to: span.to }));
    placed.push({ span, element });
    end = Math.max(end, span.to);
  }
  for (const { element } of placed.splice(0, Math.max(placed.length - keptSpans, 0))) element.remove();
  if (!update.status && !update.spans && !update.retimed) return;
  for (const span of status.open) lane(span.lane);
  for (const [number, { open }] of lanes) {
    const growing = status.open.filter((span) => span.lane === number);
    keep(open, growing, JSON.stringify, (span) => bar(span, "now"));
  }
  stretchTimeline(status);
}

/**
 * Fits the timeline to the time that has passed.
 * @param {Status} status
 */
export function stretchTimeline(status) {
  const start = placed.length < keptSpans ? 0 : (placed[0]?.span.from ?? 0);
  const now = status.active ? Math.max(secondsSince(status.zero), end) : end;
  const needed = Math.max(now - start, 1);
  const steps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200];
  const step = steps.find((seconds) => needed / seconds <= 6) ?? Math.ceil(needed / 6 / 86400) * 86400;
  // While the run is live the scale grows a step at a time, so that most seconds move only the open spans.
  const length = status.active ? Math.ceil(needed / step) * step : needed;
  measure(box, { start, length });
  for (const { open } of lanes.values()) measure(open, { to: now });
  const ticks = [];
  for (let at = Math.ceil(start / step) * step; at < start + length * 0.94; at += step) ticks.push(at);
  keep(axis, ticks, String, (at) => measure(el("span", {}, duration(at)), { from: at }));
}

/** @param {number} number */
function lane(number) {
  let found = lanes.get(number);
  if (!found) {
    const [closed, open] = [el("div"), el("div")];
    const name = el("span", { class: "label" }, number === 0 ? "Checkout" : `Lane ${number}`);
    found = { row: el("div", { class: "lane" }, name, el("div", { class: "track" }, closed, open)), closed, open };
    lanes.set(number, found);
    fill(box, ...[...lanes].sort(([a], [b]) => a - b).map(([, { row }]) => row), axis);
  }
  return found;
}

/**
 * @param {Span} span
 * @param {string} lasting
 */
function bar({ id, index, phase, from }, lasting) {
  const link = itemLink(id, "span", phase === "working" && el("span", {}, String(index)));
  link.dataset.phase = phase;
  byId("legend")
    .querySelector(`[data-phase="${CSS.escape(phase)}"]`)
    ?.removeAttribute("hidden");
  link.title = `Item ${index}: ${phase} (${lasting})`;
  link.tabIndex = -1; // The plan reaches the same items in far fewer stops.
  return measure(link, { from });
}
