// What the person can say to the run: an answer, steering, and stop.

import { act } from "./api.js";
import { byId, el, itemLink, keep, part, prose, say, sentence } from "./dom.js";
import { count } from "./format.js";

/** @import { Question, Status } from "./types.js" */

const stop = /** @type {HTMLButtonElement} */ (byId("stop"));
const steer = /** @type {HTMLFormElement} */ (byId("steer"));

stop.addEventListener("click", () => act("stop", {}).catch((error) => say(byId("failure"), sentence(error))));
sendOnSubmit(steer, (text) => act("steer", { text }));

/** @param {Status} status */
export function showControls(status) {
  stop.hidden = !status.active;
  stop.disabled = status.stopping;

  const later = status.active ? "on its way to the run." : "saved for the next `leopold run`.";
  steer.hidden = status.condition === "complete";
  report(steer, status.steering > 0 ? `Your steering (${count(status.steering, "note")}) is ${later}` : "");

  const keyOf = (/** @type {Question} */ q) => `${q.id} ${q.index} ${q.question}`;
  keep(byId("questions"), status.questions, keyOf, questionForm).forEach((form, i) => {
    const answered = status.questions[i]?.answered ?? false;
    form.classList.toggle("answered", answered);
    report(form, answered ? `Your answer is ${later}` : "");
  });
}

/** @param {Question} question */
function questionForm({ id, index, item, question, human }) {
  const placeholder = human ? "Say what you did" : "Your answer";
  const form = el(
    "form",
    { class: "card question", "data-tone": "asking" },
    el("p", { class: "label" }, `Item ${index} ${human ? "is yours to do" : "needs a decision"}`),
    el("h2", {}, itemLink(id, "", ...prose(item))),
    question !== item && el("p", { class: "asked" }, ...prose(question)),
    el("textarea", { name: "text", rows: "2", required: "", placeholder, "aria-label": `Your answer for item ${index}` }),
    el("button", { class: "button primary" }, human ? "Mark as done" : "Send answer"),
    el("p", { class: "receipt", role: "status" }),
  );
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  sendOnSubmit(form, (text) => act("answer", { item: index, text }));
  return form;
}

/**
 * What was typed is cleared only once the server has it.
 * @param {HTMLFormElement} form
 * @param {(text: string) => Promise<void>} send
 */
function sendOnSubmit(form, send) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    form.querySelector(".refusal")?.remove();
    try {
      await send(String(new FormData(form).get("text")));
      form.reset();
    } catch (error) {
      form.append(el("p", { class: "refusal", role: "alert" }, ...prose(sentence(error))));
    }
    form.ariaBusy = "false";
  });
}

/**
 * @param {HTMLElement} form
 * @param {string} text
 */
function report(form, text) {
  const receipt = part(form, "receipt");
  if (receipt.textContent !== text.replaceAll("`", "")) receipt.replaceChildren(...prose(text));
}
