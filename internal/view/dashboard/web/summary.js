// The top of the page: how the run stands, and its meters.

import { byId, el, fill, gauge, prose, say } from "./dom.js";
import { count, countdown, dollars, dotted, duration, secondsSince, thousands } from "./format.js";

/** @import { Status } from "./types.js" */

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
  say(byId("output"), verdict.output);
  fill(byId("next"), ...prose(next(status)));
  fill(
    byId("meters"),
    progressMeter(status),
    spendMeter(status),
    timeMeter(status),
    limitMeter("Attempts", status.iteration, status.max_iterations, String),
    limitMeter("Failures in a row", status.consecutive_failures, status.max_failures, String),
  );
  showClocks(status);
}

/** @param {Status} status */
function next(status) {
  if (status.condition === "waiting") return "The run continues by itself.";
  if (status.active) {
    const left = status.seconds_left;
    const estimate = left < 60 ? "under a minute left" : `about ${duration(Math.round(left / 60) * 60)} left`;
    const busy = status.in_progress.length - status.questions.length;
    return status.working ? dotted(busy > 0 ? `${count(busy, "item")} in progress` : "Getting ready", left > 0 && estimate) : "";
  }
  const asks = status.questions.length > 0 && status.verdict.tone === "asking" && !status.verdict.detail;
  return asks ? "Answer below, then continue with `leopold run`." : status.verdict.next;
}

/**
 * Redraws what changes with time alone.
 * @param {Status} status
 */
export function showClocks(status) {
  const wait = status.condition === "waiting" ? status.wait : undefined;
  byId("countdown").hidden = !wait;
  if (wait) fill(byId("countdown"), el("span", {}, "Continues in"), el("b", {}, countdown(-secondsSince(wait.until))));
  if (status.working) byId("meters").children[2]?.replaceWith(timeMeter(status));
}

/** @param {Status} status */
function spendMeter({ tokens, estimated, spent_usd: usd, spent_tokens, budget_usd, budget_tokens }) {
  if (!tokens) return limitMeter(estimated ? "Spend (estimate)" : "Spend", usd, budget_usd, dollars);
  const beside = usd ? `${estimated ? "≈" : ""}${dollars(usd)}${budget_usd ? ` of ${dollars(budget_usd)}` : ""}` : "";
  return limitMeter(dotted("Tokens", beside), spent_tokens, budget_tokens, thousands);
}

/** @param {Status} status */
function timeMeter({ working, updated_at: saved = "", elapsed_seconds: elapsed = 0, time_budget_seconds: limit }) {
  return limitMeter("Time", elapsed + (working ? secondsSince(saved) : 0), limit, duration);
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
function limitMeter(label, used = 0, limit, show) {
  const share = limit ? used / limit : 0;
  const tone = share >= 1 ? "bad" : share >= 0.66 ? "caution" : "choice";
  return meter(label, show(used), limit ? `of ${show(limit)}` : "no limit", share, tone);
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
