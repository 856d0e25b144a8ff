// An item's change, file by file.

import { byId, el, empty, fill, keep, measure, part, prose } from "./dom.js";
import { count } from "./format.js";
import { Lines } from "./lines.js";
import { canHighlight } from "./syntax.js";

/** @import { Change, ChangedFile, Item } from "./types.js" */

const box = byId("item-diff");
const statuses = { added: "New", deleted: "Deleted", renamed: "Renamed", modified: "" };
const modes = { executable: "Made executable", plain: "No longer executable", symlink: "Symbolic link", submodule: "Submodule" };

/** @type {Map<string, {source: string, key: string}>} what each path was last drawn from */
let drawn = new Map();
let drawings = 0;

/**
 * A file that has not changed since it was drawn stays as it is, with whatever is open or typed in it.
 * @param {Item} item
 * @param {Change} change
 */
export function showChange(item, { files }) {
  if (files.length === 0) {
    fill(box, empty(item.finish ? "It changed no file that git would commit." : "No change to show yet."));
    return;
  }

  const before = drawn;
  drawn = new Map();
  for (const file of files) {
    const source = JSON.stringify(file);
    const old = before.get(file.path);
    drawn.set(file.path, old?.source === source ? old : { source, key: String(++drawings) });
  }

  if (!box.querySelector(".files")) fill(box, el("p", { class: "note totals" }), el("div", { class: "files" }));
  box.dataset.finish = item.finish?.key ?? "";
  showTotals(files, item.finish !== undefined);
  keep(part(box, "files"), files, ({ path }) => drawn.get(path)?.key ?? "", drawFile);
}

/**
 * @param {ChangedFile[]} files
 * @param {boolean} finished
 */
async function showTotals(files, finished) {
  const sum = (/** @type {"added" | "removed"} */ side) => files.reduce((total, file) => total + file[side], 0);
  const keys = el("span", { class: "keys" }, ", or press ", el("kbd", {}, "]"), " ", el("kbd", {}, "↓"), " ", el("kbd", {}, "c"));
  const hint = finished && el("span", { class: "hint" }, "To comment, choose a line's number", keys);
  const figures = el("span", {}, `${count(files.length, "file")} changed `, ...sizes(sum("added"), sum("removed")));
  fill(part(box, "totals"), figures, hint);

  if (!(await canHighlight())) figures.append(...prose(" · This build has no highlighting, which `make install` adds."));
}

/**
 * @param {number} added
 * @param {number} removed
 */
function sizes(added, removed) {
  return [el("ins", {}, `+${added}`), " ", el("del", {}, `−${removed}`)];
}

/** @param {ChangedFile} file */
function drawFile(file) {
  const { path, from, status, mode, binary, added, removed, cut } = file;
  const tag = (/** @type {string | false | undefined} */ words, tone = "neutral") =>
    words && el("span", { class: "tag", "data-tone": tone }, words);

  const heading = el(
    "summary",
    {},
    el("span", { class: "path" }, from ? `${from} → ${path}` : path),
    tag(statuses[status], status === "deleted" ? "bad" : "choice"),
    tag(mode && modes[mode], "caution"),
    tag(binary && "Binary"),
    added + removed > 0 && el("span", { class: "sizes" }, ...sizes(added, removed)),
  );
  const rest = cut && empty("The rest of this file's change is too long to show here. `leopold diff` prints all of it.");
  const { element, lines } = new Lines(file, heading);
  return measure(el("details", { class: "file", open: "", "data-path": path }, heading, element, rest), { lines: lines.length });
}

/** @param {1 | -1} step */
export function moveToFile(step) {
  const files = [...box.querySelectorAll(".file")];
  const file = files[files.findIndex((element) => element.contains(document.activeElement)) + step];
  file?.scrollIntoView({ block: "start" });
  file?.querySelector("summary")?.focus({ preventScroll: true });
}
