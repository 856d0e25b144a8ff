// The person's comments on the lines of a finished item's change. Each is a draft until they are sent as one revision.

import { byId, el } from "./dom.js";
import { draftsUnder, dropDraft, loadDraft, saveDraft } from "./drafts.js";

/** @import { Line } from "./lines.js" */
/** @import { Comment } from "./types.js" */

const diff = byId("item-diff");

/**
 * @param {string} finish
 * @param {string} path
 * @param {Line} line
 */
function nameOf(finish, path, { sign, number }) {
  return `comment ${finish} ${path} ${sign}${number}`;
}

/**
 * Shows under a row the comment that was left on it, if one was.
 * @param {HTMLElement | undefined} row
 * @param {string} path
 * @param {Line} line
 */
export function showComment(row, path, line) {
  if (loadDraft(nameOf(diff.dataset.finish ?? "", path, line))) row?.after(box(path, line));
}

/**
 * @param {HTMLElement | undefined} row
 * @param {string} path
 * @param {Line} line
 */
export function commentOn(row, path, line) {
  if (!row || !diff.dataset.finish) return;
  if (!row.nextElementSibling?.matches(".comment")) row.after(box(path, line));
  row.nextElementSibling?.querySelector("textarea")?.focus();
}

/**
 * @param {string} path
 * @param {Line} line
 */
function box(path, line) {
  const name = nameOf(diff.dataset.finish ?? "", path, line);
  const label = `Your comment on line ${line.number}`;
  const field = el("textarea", { rows: "2", placeholder: "What should change here?", "aria-label": label });
  const element = el("div", { class: "comment", "data-name": name }, field);
  field.value = JSON.parse(loadDraft(name) || "{}").text ?? "";

  field.addEventListener("input", () => {
    /** @type {Comment} */
    const comment = { path, line: line.number, removed: line.sign === "-", code: line.code, text: field.value };
    saveDraft(name, field.value.trim() && JSON.stringify(comment));
  });
  field.addEventListener("keydown", ({ key }) => {
    // It is not removed on losing focus, which would move the line that is being clicked.
    if (key === "Escape" && field.value === "") setTimeout(() => element.remove());
  });
  return element;
}

/**
 * Returns the comments on a finish in the order of its files and lines, and a function to call once they are sent.
 * @param {string} finish
 */
export function commentsOn(finish) {
  const drafts = draftsUnder(`comment ${finish} `).map((name) => ({ name, stored: loadDraft(name) }));
  /** @type {Comment[]} */
  const comments = drafts.map(({ stored }) => JSON.parse(stored));
  comments.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);

  function drop() {
    for (const { name, stored } of drafts) {
      dropDraft(name, stored);
      if (!loadDraft(name)) diff.querySelector(`[data-name="${CSS.escape(name)}"]`)?.remove();
    }
  }
  return { comments, drop };
}
