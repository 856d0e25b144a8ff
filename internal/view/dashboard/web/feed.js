// A feed of events, newest first: the whole run's, or one item's.
// While the person has scrolled down in it, what is new waits behind a button, so that nothing moves.

import { read } from "./api.js";
import { el, empty, fill, itemLink, keep, prose, say, sentence } from "./dom.js";
import { rove } from "./roving.js";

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
  /** Says that there is news which is not shown. */
  #behind = false;

  #box;
  #top = el("div");
  #news = el("button", { class: "pill", type: "button", hidden: "" });
  #list = el("ol");
  #note = el("div");
  #more = el("button", { class: "more", type: "button", hidden: "" }, "Show earlier");

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = fill(box, this.#top, el("div", { class: "floating" }, this.#news), this.#list, this.#note, this.#more);
    rove(this.#list, "summary, a");
    this.#more.addEventListener("click", () => this.#load(this.#entries.at(-1)?.n));
    this.#news.addEventListener("click", () => {
      this.show(this.#filter);
      this.#top.scrollIntoView({ block: "nearest" });
    });
    new IntersectionObserver(() => this.#behind && !this.#isBeingRead() && this.#load()).observe(this.#top);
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
    this.#box.scrollTop = 0;
    this.#load();
  }

  /** @param {Update} update */
  hear({ whole, gap, entries = [] }) {
    /** @type {Topic[]} */
    const wanted = topics[this.#filter];
    const fresh = entries.filter(({ topic, id }) => wanted.includes(topic) && (!this.#item || id === this.#item));
    if (!whole && !gap && fresh.length === 0) return;

    if (whole || gap || (this.#behind && !this.#isBeingRead())) this.#load();
    else this.#addNews(fresh);
  }

  /** Whether its first row is scrolled away, in its own box or with the page, or the keyboard is in it. */
  #isBeingRead() {
    const scrolled = this.#box.scrollTop > 0 || this.#top.getBoundingClientRect().top < 0;
    return this.#entries.length > 0 && (scrolled || this.#list.matches(":has(:focus-visible)"));
  }

  /** @param {number} before the number of an entry, or 0 for the latest */
  async #load(before = 0) {
    const round = this.#round;
    const query = new URLSearchParams({ item: this.#item, topics: topics[this.#filter].join(" "), before: String(before) });
    try {
      /** @type {Page} */
      const page = await read(`events?${query}`);
      if (round !== this.#round) return;
      if (before) this.#addEarlier(page);
      else this.#addLatest(page);
    } catch (error) {
      if (round === this.#round) fill(this.#note, empty(sentence(error)));
    }
  }

  /** @param {Page} page */
  #addEarlier({ entries, more }) {
    this.#more.hidden = !more;
    this.#limit += entries.length;
    this.#add(entries);
  }

  /** @param {Page} page */
  #addLatest({ entries, more }) {
    const known = new Set(this.#entries.map(keyOf));
    const fresh = entries.filter((entry) => !known.has(keyOf(entry)));
    if (!this.#isBeingRead()) {
      // Unless its oldest entry is known, a stretch may be missing below it, or the journal is another.
      if (!entries[0] || !known.has(keyOf(entries[0]))) {
        const newest = entries.at(-1)?.time ?? "";
        this.#entries = this.#entries.filter(({ time }) => newest && Date.parse(time) > Date.parse(newest));
        this.#more.hidden = !more;
      }
      this.#setBehind(false);
      this.#add(entries);
    } else if (fresh.length > 0) {
      this.#setBehind(true);
    }
  }

  /** @param {Entry[]} entries */
  #addNews(entries) {
    if (this.#isBeingRead()) this.#setBehind(true);
    else this.#add(entries);
  }

  /** @param {boolean} behind */
  #setBehind(behind) {
    this.#behind = behind;
    say(this.#news, behind ? "↑ New activity" : "");
  }

  /** @param {Entry[]} entries */
  #add(entries) {
    const byNumber = new Map([...this.#entries, ...entries].map((entry) => [entry.n, entry]));
    this.#entries = [...byNumber.values()].sort((a, b) => b.n - a.n);
    if (this.#entries.splice(this.#limit).length > 0) this.#more.hidden = false;

    const rows = this.#entries.flatMap((entry, i) => (entry.day === this.#entries[i - 1]?.day ? [entry] : [entry.day, entry]));
    keep(
      this.#list,
      [...new Set(rows)],
      (value) => (typeof value === "string" ? value : keyOf(value)),
      (value) => (typeof value === "string" ? el("li", { class: "day label" }, value) : row(value, !this.#item)),
    );
    fill(this.#note, this.#entries.length === 0 && empty("Nothing of this kind has happened."));
  }
}

/** @param {Entry} entry */
function keyOf({ n, time }) {
  return `${n} ${time}`;
}

/**
 * @param {Entry} entry
 * @param {boolean} named whether to say which item it is about
 */
function row({ time, clock, id, index, tone, topic, headline, detail }, named) {
  const words = topic === "work" || topic === "lock" ? [headline] : prose(headline);
  const isOutput = topic === "checks" || topic === "work" || (topic === "run" && tone === "bad");
  const body = detail && el(isOutput ? "pre" : "p", { class: "body" }, detail);
  return el(
    "li",
    { class: "entry", "data-tone": tone },
    el("time", { datetime: time }, clock),
    el("span", { class: "mark", "aria-hidden": "true" }, marks[tone]),
    body
      ? el("details", named || tone === "faint" ? {} : { open: "" }, el("summary", {}, ...words), body)
      : el("div", {}, ...words),
    named && id && itemLink(id, "tag", `#${index}`),
  );
}
