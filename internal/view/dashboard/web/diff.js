// An item's change, file by file.

import { el, empty } from "./dom.js";
import { count } from "./format.js";

/** @import { Change } from "./types.js" */

/** @type {Record<string, string>} */
const kinds = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {Change} change */
export function drawDiff({ files, added, removed, patch, cut }) {
  if (files === 0) return [empty("No change to show. An item's diff is taken after each turn of its worker.")];
  const sizes = [el("ins", {}, `+${added}`), " ", el("del", {}, `−${removed}`)];
  const parts = patch.split(/^diff --git /m).slice(1);
  return [
    el("p", { class: "note" }, `${count(files, "file")} changed `, ...sizes),
    ...parts.map(file),
    cut && empty("The rest is too long to show here. `leopold diff N` prints all of it."),
  ];
}

/** @param {string} part what follows "diff --git " */
function file(part) {
  const [names = "", ...lines] = part.replace(/\n$/, "").split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  // With no hunk, as for a binary file or a rename, the header is all there is to read.
  const shown = firstHunk < 0 ? lines.filter((line) => !line.startsWith("index ")) : lines.slice(firstHunk);
  const code = el("pre", { tabindex: "0" });
  for (const line of shown) code.append(el("span", { class: kinds[line.charAt(0)] ?? "" }, `${line}\n`));
  const name = /^a\/(.*) b\/\1$/.exec(names)?.[1] ?? names;
  return el("details", { open: "" }, el("summary", {}, name), code);
}
