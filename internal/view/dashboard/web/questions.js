// The questions that wait for the person. A card stays where it is until they dismiss it, even once its question is
// closed, so that nothing that they are typing goes and no other card slides under their pointer.

import { act } from "./api.js";
import { byId, el, fill, itemLink, part, prose, say } from "./dom.js";
import { saveDraft } from "./drafts.js";
import { Form } from "./form.js";
import { run } from "./run.js";

/** @import { Question, Status } from "./types.js" */

/** @type {Set<Card>} */
const cards = new Set();

/** @param {Status} status */
export function showQuestions(status) {
  const waiting = new Map(status.questions.map((question) => [nameOf(question), question]));
  for (const card of cards) {
    if (!card.open) continue;
    const question = waiting.get(card.name);
    waiting.delete(card.name);
    if (question) card.update(question);
    else card.close();
  }

  for (const question of waiting.values()) {
    const card = new Card(question);
    cards.add(card);
    byId("questions").append(card.form.element);
  }
}

/**
 * An item's number is no part of its question's name, since an edit of the plan changes that.
 * @param {Question} question
 */
function nameOf({ id, question }) {
  return `answer ${id} ${question}`;
}

class Card {
  open = true;
  /** The decisions up to this number were made before the question was open. */
  #earlier = Math.max(0, ...run.decisions.map(({ number }) => number));
  /** The answer that the card shows. */
  #shown = "";

  /** @param {Question} question */
  constructor(question) {
    this.name = nameOf(question);
    this.question = question;
    this.form = new Form(draw(question), (text, button) => {
      const allow = button?.matches(".allow") ?? false;
      const unspoken = allow ? "Go ahead." : question.human ? "Done." : "";
      return this.#send(text.trim() || unspoken, allow);
    });
    this.form.useDraft(this.name);

    for (const button of this.form.element.querySelectorAll(".options button")) {
      button.addEventListener("click", () => this.form.attempt(() => this.#send(button.textContent, false)));
    }
    this.form.element.addEventListener("reset", () => {
      saveDraft(this.name, "");
      cards.delete(this);
      this.form.element.remove();
    });
    this.update(question);
  }

  /**
   * @param {string} text
   * @param {boolean} allow whether the item may then run what the lock denied
   */
  async #send(text, allow) {
    if (!this.open) throw new Error("that question is no longer open");
    const { id, question, answer: seen } = this.question;
    await act("answer", { id, question, text, seen, allow });
    return "";
  }

  /** @param {Question} question */
  update(question) {
    this.question = question;
    const { index, human, answer = "", allows } = question;
    say(part(this.form.element, "label"), `Item ${index} ${human ? "is yours to do" : "needs a decision"}`);
    say(part(this.form.element, "primary"), answer ? "Change the answer" : human ? "Mark as done" : "Send answer");

    const fate = run.status?.active ? "The run is taking it." : "It waits for the next `leopold run`.";
    if (answer) this.#tell(answer, allows ? `It allows what the lock denied. ${fate}` : fate);
  }

  close() {
    this.open = false;
    const given = run.decisions.find(({ id, answers, number }) => answers && id === this.question.id && number > this.#earlier);
    if (given) this.#tell(given.decision, "");
    else if (this.#shown) this.#tell(this.#shown, "");
    else fill(part(this.form.element, "answer"), "This question is no longer open.");

    const { element } = this.form;
    element.dataset.tone = "neutral";
    for (const control of element.querySelectorAll(".options button, .allow")) control.toggleAttribute("disabled", true);
    say(part(element, "primary"), "Dismiss");
    part(element, "primary").setAttribute("type", "reset");
  }

  /**
   * @param {string} answer
   * @param {string} fate
   */
  #tell(answer, fate) {
    const line = part(this.form.element, "answer");
    if (line.dataset.told === answer + fate) return;

    line.dataset.told = answer + fate;
    this.#shown = answer;
    fill(line, "Answered: ", el("q", {}, answer), " ", ...prose(fate));
  }
}

/** @param {Question} question */
function draw({ id, item, asks, options, denied, human }) {
  const placeholder = human ? "Say what you did, if you like" : options ? "Or answer in your own words" : "Your answer";
  return el(
    "form",
    { class: "card question", "data-tone": "asking" },
    el("p", { class: "label" }),
    el("h2", {}, itemLink(id, "", ...prose(item))),
    asks && el("p", { class: "asked" }, ...prose(asks)),
    denied && drawDenied(denied),
    options && el("div", { class: "options" }, ...options.map((text) => el("button", { class: "button", type: "button" }, text))),
    el("textarea", { class: "field", rows: "2", placeholder, "aria-label": `Your answer on: ${item}` }),
    el("button", { class: "button primary" }),
    el("div", { class: "outcome", role: "status" }, el("p", { class: "answer" }), el("p", { class: "receipt" })),
  );
}

/** @param {string[]} commands */
function drawDenied(commands) {
  return el(
    "div",
    { class: "denied" },
    el("p", {}, "The lock denied this in the item:"),
    ...commands.map((command) => el("pre", { class: "body" }, command)),
    el("button", { class: "button allow" }, "Allow and go on"),
    el("span", { class: "note" }, "This frees exactly that, for this item. Any other answer leaves it locked."),
  );
}
