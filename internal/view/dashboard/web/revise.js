// What the person can do about a finished item: have it reworked, or take it back.

import { act } from "./api.js";
import { commentsOn } from "./comments.js";
import { byId, say } from "./dom.js";
import { Form } from "./form.js";
import { count } from "./format.js";
import { run } from "./run.js";

/** @import { Item } from "./types.js" */

const undo = byId("undo");
const confirmation = byId("undo-confirm");
const form = new Form(/** @type {HTMLFormElement} */ (byId("revise")), revise);

/** The finish that the form is about. An item that is done again has another key. */
let subject = { id: "", key: "" };

byId("item-diff").addEventListener("input", showCount);
byId("item-diff").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.element.requestSubmit();
});
addEventListener("storage", showCount);

undo.addEventListener("click", () => {
  if (!undo.checkVisibility()) return;
  if (run.status?.active)
    form.report("An item cannot be undone while the run is live. Stop it first, or ask for a revision.", "bad");
  else askToUndo(true);
});
byId("undo-no").addEventListener("click", () => askToUndo(false));
byId("undo-yes").addEventListener("click", async () => {
  await form.attempt(() => act("undo", subject));
  askToUndo(false);
});

/** @param {Item} item */
export function showRevise({ id, finish, state }) {
  // An item that has just been undone keeps the receipt, which says how to get its work back.
  if (id !== subject.id || (finish && finish.key !== subject.key)) {
    subject = { id, key: finish?.key ?? "" };
    form.useDraft(`revision ${id} ${subject.key}`);
    confirmation.hidden = true;
    showCount();
  }
  byId("revise-controls").hidden = !finish || state === "gone" || !confirmation.hidden;
}

/** @param {string} text */
async function revise(text) {
  const { comments, drop } = commentsOn(subject.key);
  const receipt = await act("revise", { ...subject, text, comments });
  drop();
  showCount();
  return receipt;
}

function showCount() {
  const { length } = commentsOn(subject.key).comments;
  say(byId("revise-send"), length > 0 ? `Send ${count(length, "comment")}` : "Revise");
}

/** @param {boolean} asking */
function askToUndo(asking) {
  confirmation.hidden = !asking;
  const item = run.items.get(subject.id);
  if (item) showRevise(item);
  byId(asking ? "undo-no" : "item-change").focus({ preventScroll: true });
}
