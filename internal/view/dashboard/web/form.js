// A form that sends what the person has typed, and loses none of it.

import { fill, part, prose, sentence } from "./dom.js";
import { dropDraft, loadDraft, saveDraft } from "./drafts.js";

/** @import { Tone } from "./types.js" */

// The second click of a double click would land on whatever the first has put under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("form button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

export class Form {
  #draft = "";

  /**
   * @param {HTMLFormElement} element with one .field and one .receipt
   * @param {(text: string, button: HTMLElement | null) => Promise<string>} send which returns the receipt
   */
  constructor(element, send) {
    this.element = element;
    this.field = /** @type {HTMLTextAreaElement} */ (part(element, "field"));
    this.field.addEventListener("input", () => saveDraft(this.#draft, this.field.value));

    element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
    });
    element.addEventListener("submit", (event) => {
      event.preventDefault();
      const draft = this.#draft;
      const text = this.field.value;
      this.attempt(async () => {
        const receipt = await send(text, event.submitter);
        dropDraft(draft, text);
        if (draft === this.#draft && this.field.value === text) this.field.value = "";
        return receipt;
      });
    });
  }

  /** @param {string} draft the name under which to keep what is typed from now on */
  useDraft(draft) {
    if (draft === this.#draft) return;
    this.#draft = draft;
    this.field.value = loadDraft(draft);
    this.report("");
  }

  /**
   * Does one thing at a time, and shows its receipt or why it failed.
   * @param {() => Promise<string>} action
   */
  async attempt(action) {
    if (this.element.ariaBusy === "true") return;
    this.element.ariaBusy = "true";
    try {
      this.report(await action());
    } catch (error) {
      this.report(sentence(error), "bad");
    }
    this.element.ariaBusy = "false";
  }

  /**
   * @param {string} text which stays until there is more to say
   * @param {Tone} tone
   */
  report(text, tone = "good") {
    const receipt = fill(part(this.element, "receipt"), ...(text ? prose(text) : []));
    receipt.dataset.tone = tone;
  }
}
