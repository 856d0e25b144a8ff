// The page: each update is taken in once and then offered to every part, which redraws what it touches.

import { clearFailure, showControls } from "./controls.js";
import { showDecisions } from "./decisions.js";
import { byId, choices, say } from "./dom.js";
import { showDrawer } from "./drawer.js";
import { Feed, filters } from "./feed.js";
import "./keys.js";
import { showNeeds } from "./needs.js";
import { showNow } from "./now.js";
import { showPlan } from "./plan.js";
import { showQuestions } from "./questions.js";
import { showReview } from "./review.js";
import { absorb, run } from "./run.js";
import { showOtherRuns } from "./runs.js";
import { showSpend } from "./spend.js";
import { connect } from "./stream.js";
import { showClocks, showSummary } from "./summary.js";
import "./theme.js";
import { showTimeline, stretchTimeline } from "./timeline.js";

/** @import { Update } from "./types.js" */

const feed = new Feed(byId("feed"));
choices(byId("feed-filters"), filters, "Highlights", (filter) => feed.show(filter));

/** @param {Update} update */
function hear(update) {
  absorb(update);
  const { status } = run;
  say(byId("failure"), update.failure ?? status?.failure);
  if (!status) return;

  feed.hear(update); // First, so that the server answers while the rest is drawn.
  if (update.whole) showOtherRuns();
  if (update.status) {
    showSummary(status);
    showControls(status);
    showNow(status);
  }
  if (update.needs) showNeeds(update.needs);
  if (update.decisions) showDecisions();
  showQuestions(status);
  showReview();
  showPlan(update);
  showTimeline(update, status);
  showSpend(update, status);
  showDrawer(update);
}

connect(hear, (online) => {
  byId("offline").hidden = online;
  document.body.classList.toggle("offline", !online);
  if (online) clearFailure();
});

// Clocks run here, so a quiet run sends nothing.
setInterval(() => {
  if (!run.status?.active || document.hidden || !byId("offline").hidden) return;
  showClocks(run.status);
  showNow(run.status);
  stretchTimeline(run.status);
}, 1000);
