// A feed of events, newest first: the whole run's, or one item's.

import { read } from "./api.js";
import { el, empty, fill, itemLink, keep, prose, sentence } from "./dom.js";

/** @import { Entry, Page, Topic, Update } from "./types.js" */

/** @satisfies {Record<string, Topic[]>} */
const topics = {
  Highlights: ["run", "exchange", "checks", "reviews", "lock"],
  Work: ["work"],
  Exchange: ["exchange"],
  Checks: ["checks"],
  Reviews: ["reviews"],
  Denied: ["lock"],
  All: ["run", "work", "exchange", "checks", "reviews", "lock"],
};

/** @typedef {keyof typeof topics} Filter */

export const filters = /** @type {Filter[]} */ (Object.keys(topics));

const marks = { neutral: "·", faint: "·", opening: "▸", good: "✓", choice: "◆", caution: "!", bad: "✕", asking: "?" };
const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
/** A feed that is left open all night keeps this many rows, besides those asked for. */
const kept = 300;

export class Feed {
  /** @type {Filter} */
  #filter = "Highlights";
  #item = "";
  /** @type {Entry[]} newest first */
  #entries = [];
  #limit = kept;
  /** Counts the times that the feed began again, so that a late reply to an earlier question is dropped. */
  #round = 0;
  #list = el("ol");
  #note = el("div");
  #more = el("button", { class: "more", type: "button", hidden: "" }, "Show earlier");

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#more.addEventListener("click", () => this.#load(this.#entries.at(-1)?.n));
    fill(box, this.#list, this.#note, this.#more);
  }

  /**
   * @param {Filter} filter
   * @param {string} item
   */
  show(filter, item = this.#item) {
    if (item !== this.#item) fill(this.#list);
    this.#filter = filter;
    this.#item = item;
    this.#entries = [];
    this.#limit = kept;
    this.#round++;
    this.#load();
  }

  /** @param {Update} update */
  hear(update) {
    if (update.whole || update.gap) {
      this.show(this.#filter);
      return;
    }
    /** @type {Topic[]} */
    const wanted = topics[this.#filter];
    const fresh = update.entries?.filter(({ topic, id }) => wanted.includes(topic) && (!this.#item || id === this.#item));
    if (fresh?.length) this.#add(fresh);
  }

  async #load(before = 0) {
    const round = this.#round;
    const query = new URLSearchParams({ item: this.#item, topics: topics[this.#filter].join(" "), before: String(before) });
    try {
      /** @type {Page} */
      const page = await read(`events?${query}`);
      if (round !== this.#round) return;
      this.#more.hidden = !page.more;
      if (before) this.#limit += page.entries.length;
      this.#add(page.entries);
    } catch (error) {
      if (round === this.#round) fill(this.#note, empty(sentence(error)));
    }
  }

  /** @param {Entry[]} entries */
  #add(entries) {
    const byNumber = new Map([...this.#entries, ...entries].map((entry) => [entry.n, entry]));
    this.#entries = [...byNumber.values()].sort((a, b) => b.n - a.n);
    if (this.#entries.splice(this.#limit).length > 0) this.#more.hidden = false;
    keep(
      this.#list,
      this.#entries,
      ({ n, time }) => `${n} ${time}`,
      (entry) => row(entry, !this.#item),
    );
    fill(this.#note, this.#entries.length === 0 && empty("Nothing of this kind has happened."));
  }
}

/**
 * @param {Entry} entry
 * @param {boolean} named whether to say which item it is about
 */
function row({ time, id, index, tone, topic, headline, detail }, named) {
  const words = topic === "work" || topic === "lock" ? [headline] : prose(headline);
  const isOutput = topic === "checks" || topic === "work" || (topic === "run" && tone === "bad");
  const when = new Date(time);
  const body = detail && el(isOutput ? "pre" : "p", { class: "body" }, detail);
  return el(
    "li",
    { "data-tone": tone },
    el("time", { datetime: time, title: when.toLocaleString() }, clock.format(when)),
    el("span", { class: "mark", "aria-hidden": "true" }, marks[tone]),
    body
      ? el("details", named || tone === "faint" ? {} : { open: "" }, el("summary", {}, ...words), body)
      : el("div", {}, ...words),
    named && id && itemLink(id, "tag", `#${index}`),
  );
}
