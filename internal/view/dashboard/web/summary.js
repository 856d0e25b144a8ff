// The top of the page: how the run stands, and its meters.

import { byId, el, fill, gauge, prose, say } from "./dom.js";
import { count, countdown, dotted, duration, secondsSince } from "./format.js";

/** @import { Meter, Status } from "./types.js" */

/** @param {Status} status */
export function showSummary(status) {
  const { verdict, progress } = status;
  const headline = status.stopping ? "Stopping…" : verdict.headline;
  document.title = `${headline} · ${progress.done}/${progress.total} · ${status.project}`;
  document.body.dataset.condition = status.condition;
  byId("hero").dataset.tone = verdict.tone;
  say(byId("project"), status.project);
  say(byId("headline"), headline);
  say(byId("reason"), verdict.reason);
  fill(byId("detail"), ...prose(verdict.detail ?? ""));
  say(byId("terms"), dotted(status.started && `Started ${status.started}`, status.agents));
  say(byId("output"), verdict.output);
  fill(byId("next"), ...prose(next(status)));
  fill(
    byId("meters"),
    progressMeter(status),
    ...status.spend.map(limitMeter),
    timeMeter(status),
    countMeter("Attempts", status.iteration, status.max_iterations, String),
    countMeter("Failures in a row", status.consecutive_failures, status.max_failures, String),
  );
  showClocks(status);
}

/**
 * The verdict's advice is for a terminal. Where the page has the means itself, it says how things are going instead.
 * @param {Status} status
 */
function next({ active, working, verdict, questions, in_progress: begun, seconds_left: left }) {
  if (verdict.until) return "The run continues by itself.";
  if (!active) return verdict.next;
  if (!working) return "";

  const busy = begun.length - questions.length;
  const estimate = left < 60 ? "under a minute left" : `about ${duration(Math.round(left / 60) * 60)} left`;
  return dotted(busy > 0 ? `${count(busy, "item")} in progress` : "Getting ready", left > 0 && estimate);
}

/**
 * Redraws what changes with time alone.
 * @param {Status} status
 */
export function showClocks(status) {
  const { until } = status.verdict;
  byId("countdown").hidden = !until;
  if (until) fill(byId("countdown"), el("span", {}, "Continues in"), el("b", {}, countdown(-secondsSince(until))));
  if (status.working) byId("time").replaceWith(timeMeter(status));
}

/** @param {Status} status */
function timeMeter({ working, updated_at: saved = "", elapsed_seconds: elapsed = 0, time_budget_seconds: limit }) {
  const element = countMeter("Time", elapsed + (working ? secondsSince(saved) : 0), limit, duration);
  element.id = "time";
  return element;
}

/** @param {Status} status */
function progressMeter({ progress }) {
  const skipped = progress.bypassed + progress.settled;
  const note = dotted(`of ${count(progress.total, "item")}`, skipped > 0 && `${skipped} routed around`);
  const share = (progress.done + skipped) / Math.max(progress.total, 1);
  return meter("Done", progress.done.toLocaleString("en"), note, share, "good");
}

/**
 * @param {string} label
 * @param {number | undefined} used
 * @param {number | undefined} limit
 * @param {(value: number) => string} show
 */
function countMeter(label, used = 0, limit, show) {
  return limitMeter({ label, used: show(used), limit: limit ? show(limit) : "", share: limit ? used / limit : 0 });
}

/** @param {Meter} figures */
function limitMeter({ label, used, limit, share, note = "" }) {
  return meter(label, used, (limit ? `of ${limit}` : "no limit") + note, share, toneOf(share));
}

/** @param {number} share of a limit that is used */
function toneOf(share) {
  return share >= 1 ? "bad" : share >= 0.66 ? "caution" : "choice";
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} note
 * @param {number} share
 * @param {string} tone
 */
function meter(label, value, note, share, tone) {
  return el(
    "div",
    { class: "meter", "data-tone": tone },
    el("span", { class: "label" }, label),
    el("p", {}, el("b", {}, value), ` ${note}`),
    gauge(share),
  );
}
