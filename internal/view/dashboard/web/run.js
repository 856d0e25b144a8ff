// What the page knows of the run.

/** @import { Item, Spending, Status, Update } from "./types.js" */

export const run = {
  /** @type {Status | undefined} */
  status: undefined,
  /** @type {Map<string, Item>} in plan order */
  items: new Map(),
  /** @type {Map<string, Spending>} */
  spend: new Map(),
};

/** @param {Update} update */
export function absorb(update) {
  run.status = update.status ?? run.status;
  if (update.replanned) run.items.clear();
  for (const item of update.items ?? []) run.items.set(item.id, item);
  if (update.whole) run.spend.clear();
  for (const [id, spent] of Object.entries(update.spend ?? {})) run.spend.set(id, spent);
}

/** @param {string} id */
export function progressOf(id) {
  return run.status?.in_progress.find((progress) => progress.id === id);
}

const stateLabels = {
  done: "Done",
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
  if (question) return question.answered ? { state: "paused", label: "Answered" } : { state: "asking", label: "Needs you" };
  if (!run.status?.active) return { state: "paused", label: "Unfinished" };
  const label = progress.phase.charAt(0).toUpperCase() + progress.phase.slice(1);
  return { state: progress.phase === "waiting" ? "paused" : "running", label };
}
