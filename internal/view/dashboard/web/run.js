// What the page knows of the run.

/** @import { Decision, Item, Status, Update } from "./types.js" */

export const run = {
  /** @type {Status | undefined} */
  status: undefined,
  /** @type {Map<string, Item>} in plan order, and then the finished ones that have left the plan */
  items: new Map(),
  /** @type {Decision[]} riskiest first */
  decisions: [],
  /** @type {Set<string>} the keys of the finishes that the person has looked at */
  seen: new Set(),
};

/** @param {Update} update */
export function absorb(update) {
  run.status = update.status ?? run.status;
  run.decisions = update.decisions ?? run.decisions;
  if (update.replanned) run.items.clear();
  for (const item of update.items ?? []) run.items.set(item.id, item);
  for (const key of update.seen ?? []) run.seen.add(key);
}

/** @param {string} id */
export function progressOf(id) {
  return run.status?.in_progress.find((progress) => progress.id === id);
}

/**
 * What an item has cost, whether it is finished or not.
 * @param {Item} item
 */
export function spendingOf(item) {
  return item.finish ?? progressOf(item.id);
}

/** The finished items that the report covers. */
export function toReview() {
  return [...run.items.values()].filter(({ finish }) => finish?.to_review);
}

/** @param {Item} item */
export function isUnseen({ finish }) {
  return finish?.to_review === true && !run.seen.has(finish.key);
}

const stateLabels = {
  done: "Done",
  gone: "Done, and gone from the plan",
  bypassed: "Bypassed",
  settled: "Failed, rerouted",
  ready: "Ready",
  waiting: "Queued",
};

/**
 * How an item stands: a name for the style sheet, and words.
 * @param {Item} item
 */
export function standing(item) {
  const progress = progressOf(item.id);
  if (!progress || item.state === "done") return { state: item.state, label: stateLabels[item.state] };

  const question = run.status?.questions.find(({ id }) => id === item.id);
  if (question) return question.answer ? { state: "paused", label: "Answered" } : { state: "asking", label: "Needs you" };
  if (!run.status?.active) return { state: "paused", label: "Unfinished" };

  const label = progress.phase.charAt(0).toUpperCase() + progress.phase.slice(1);
  return { state: progress.phase === "waiting" ? "paused" : "running", label };
}
