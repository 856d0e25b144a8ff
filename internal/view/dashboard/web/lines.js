// The lines of one file's change. They are plain text in blocks, which the browser can search and need not lay out,
// and each block becomes numbered and coloured rows as it nears the screen.

import { commentOn, showComment } from "./comments.js";
import { byId, el, fill, measure, part } from "./dom.js";
import { highlight } from "./syntax.js";

/** @import { ChangedFile, Hunk } from "./types.js" */
/** @typedef {{sign: string, number: number, code: string}} Line */

const blockSize = 50;
/** The most lines that are coloured together. Colours can be wrong after a cut, so it is many blocks. */
const stretchSize = 20 * blockSize;

/** @type {Record<string, string>} */
const kinds = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

/** @type {WeakMap<Element, () => void>} */
const drawers = new WeakMap();
const nearScreen = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) if (isIntersecting) drawers.get(target)?.();
  },
  { root: byId("item-change"), rootMargin: "100% 0px" },
);

export class Lines {
  element = el("div", { class: "lines" });
  /** @type {HTMLElement[]} by line, once its block is drawn */
  #rows = [];
  /** @type {ReturnType<typeof highlight>[]} by stretch */
  #colours = [];

  /**
   * @param {ChangedFile} file
   * @param {HTMLElement} heading from which the down arrow leads to the first line
   */
  constructor({ path, hunks = [] }, heading) {
    this.path = path;
    this.lines = hunks.flatMap(numbered);

    for (let first = 0; first < this.lines.length; first += blockSize) {
      const lines = this.lines.slice(first, first + blockSize);
      const block = el("div", { class: "block plain" }, lines.map(({ code }) => `${code}\n`).join(""));
      this.element.append(measure(block, { lines: lines.length }));
      drawers.set(block, () => this.#draw(first / blockSize));
      nearScreen.observe(block);
    }

    heading.addEventListener("keydown", (event) => event.key === "ArrowDown" && this.#focus(0, event));
    this.element.addEventListener("keydown", (event) => {
      const at = this.#rows.indexOf(/** @type {HTMLElement} */ (event.target));
      if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "ArrowDown") this.#focus(at + 1, event);
      if (event.key === "ArrowUp") this.#focus(at - 1, event);
      if (event.key === "c" || event.key === "Enter") this.#comment(at, event);
    });
    this.element.addEventListener("click", (event) => {
      const row = /** @type {HTMLElement} */ (event.target).closest(".gutter")?.parentElement;
      if (row) this.#comment(this.#rows.indexOf(row), event);
    });
  }

  /** @param {number} number of the block */
  async #draw(number) {
    const first = number * blockSize;
    const block = this.element.children[number];
    if (!block || this.#rows[first]) return;

    nearScreen.unobserve(block);
    const lines = this.lines.slice(first, first + blockSize);
    const rows = lines.map((line, i) => (this.#rows[first + i] = row(line)));
    fill(block, ...rows).classList.remove("plain");
    lines.forEach((line, i) => isCode(line) && showComment(this.#rows[first + i], this.path, line));

    const stretch = Math.floor(first / stretchSize);
    const start = stretch * stretchSize;
    const colours = await (this.#colours[stretch] ??= highlight(this.path, this.lines.slice(start, start + stretchSize)));
    rows.forEach((element, i) => {
      const pieces = colours[first + i - start];
      if (pieces)
        fill(part(element, "code"), ...pieces.map(([text, scope]) => (scope ? el("span", { class: scope }, text) : text)));
    });
  }

  /**
   * @param {number} at
   * @param {Event} event
   */
  #focus(at, event) {
    if (!this.lines[at]) return;
    event.preventDefault();
    this.#draw(Math.floor(at / blockSize));
    this.#rows[at]?.focus({ preventScroll: true });
    this.#rows[at]?.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {number} at
   * @param {Event} event
   */
  #comment(at, event) {
    const line = this.lines[at];
    event.preventDefault();
    if (line && isCode(line)) commentOn(this.#rows[at], this.path, line);
  }
}

/**
 * A removed line has the number that it had, and any other the one that it has now.
 * @param {Hunk} hunk
 * @returns {Line[]}
 */
function numbered(hunk) {
  let old = hunk.old;
  let now = hunk.new;
  const lines = hunk.lines.map((text) => {
    const sign = text.charAt(0);
    const number = sign === "-" ? old : now;
    if (sign === " " || sign === "-") old++;
    if (sign === " " || sign === "+") now++;
    return { sign, number, code: text.slice(1) };
  });
  return Math.max(hunk.old, hunk.new) > 1 ? [{ sign: "@", number: 0, code: `⋯ ${hunk.heading}` }, ...lines] : lines;
}

/** @param {Line} line */
function isCode({ sign }) {
  return kinds[sign] !== "hunk";
}

/** @param {Line} line */
function row(line) {
  const label = isCode(line) ? `${line.number} ${line.sign}` : "";
  return el(
    "div",
    { class: `line ${kinds[line.sign] ?? ""}`, tabindex: "-1" },
    el("span", { class: "gutter", "data-label": label }),
    el("span", { class: "code" }, line.code),
  );
}
