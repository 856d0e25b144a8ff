// Stopping and steering.

import { act } from "./api.js";
import { byId, el, fill, keep, prose, sentence } from "./dom.js";
import { Form } from "./form.js";

/** @import { Status } from "./types.js" */

const stop = /** @type {HTMLButtonElement} */ (byId("stop"));
const stopFailure = byId("stop-failure");
const steer = new Form(/** @type {HTMLFormElement} */ (byId("steer")), (text) => act("steer", { text }));

stop.addEventListener("click", () => {
  fill(stopFailure);
  act("stop").catch((error) => fill(stopFailure, ...prose(sentence(error))));
});

/** @param {Status} status */
export function showControls(status) {
  stop.hidden = !status.active;
  stop.disabled = status.stopping;

  steer.useDraft("steering");
  const over = status.condition === "complete" && status.progress.open === 0;
  byId("steer-card").hidden = over && steer.field.value === "";

  // A live run takes a note at once, and then it is in the activity.
  const waiting = status.active ? [] : (status.steering ?? []);
  keep(byId("steering"), [...new Set(waiting)], String, (note) => el("li", {}, note));
}

/** Takes back the errors from while the server was out of reach. */
export function clearFailure() {
  fill(stopFailure);
  for (const receipt of document.querySelectorAll('.receipt[data-tone="bad"]')) fill(receipt);
}
