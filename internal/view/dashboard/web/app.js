// The page: each update is taken in once and then offered to every part, which redraws what it touches.

import { connect } from "./api.js";
import { showDecisions } from "./decisions.js";
import { byId, choices, say } from "./dom.js";
import { Feed, filters } from "./feed.js";
import { showItem } from "./item.js";
import { showNow } from "./now.js";
import { showPlan } from "./plan.js";
import { absorb, run } from "./run.js";
import { showSpend } from "./spend.js";
import { showClocks, showSummary } from "./summary.js";
import { showControls } from "./talk.js";
import "./theme.js";
import { showTimeline, stretchTimeline } from "./timeline.js";

const feed = new Feed(byId("feed"));
choices(byId("feed-filters"), filters, "Highlights", (filter) => feed.show(filter));

connect(
  (update) => {
    absorb(update);
    const { status } = run;
    say(byId("failure"), update.failure ?? status?.failure);
    if (!status) return;
    feed.hear(update); // First, so that the server answers while the rest is drawn.
    if (update.status) {
      showSummary(status);
      showControls(status);
      showNow(status);
    }
    showPlan(update);
    showTimeline(update, status);
    showSpend(update, status);
    if (update.decisions) showDecisions(update.decisions);
    showItem(update);
  },
  (online) => {
    byId("offline").hidden = online;
    document.body.classList.toggle("offline", !online);
  },
);

// Clocks run here, so a quiet run sends nothing.
setInterval(() => {
  if (!run.status?.active || document.hidden || !byId("offline").hidden) return;
  showClocks(run.status);
  showNow(run.status);
  stretchTimeline(run.status);
}, 1000);
