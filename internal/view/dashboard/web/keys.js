// The keyboard's shortcuts. The dialog #help lists them.

import { moveToFile } from "./diff.js";
import { byId } from "./dom.js";
import { openNeighbour, openUnseen } from "./review.js";

const help = /** @type {HTMLDialogElement} */ (byId("help"));
const drawer = /** @type {HTMLDialogElement} */ (byId("item"));

/** @type {Record<string, () => void>} */
const anywhere = {
  "?": () => help.showModal(),
  n: openUnseen,
  j: () => openNeighbour(1),
  k: () => openNeighbour(-1),
};

/** @type {Record<string, () => void>} */
const onPage = {
  "/": () => byId("find").focus(),
  a: () => focusFirst('.question[data-tone="asking"] :is(.options button, .field)'),
  d: () => byId("decisions-title").focus(),
  s: () => focusFirst("#steer .field"),
};

/** @type {Record<string, () => void>} */
const inDrawer = {
  "]": () => moveToFile(1),
  "[": () => moveToFile(-1),
  r: () => focusFirst("#revise .field"),
  u: () => byId("undo").click(),
};

byId("help-button").addEventListener("click", () => help.showModal());

addEventListener("keydown", (event) => {
  const { target } = event;
  if (target instanceof HTMLElement && target.matches("textarea, input")) {
    if (event.key === "Escape" && !event.isComposing) leave(target, event);
    return;
  }

  // Some layouts type a bracket with Alt or AltGr.
  const modified = event.metaKey || (/^[a-z]$/.test(event.key) ? event.ctrlKey || event.altKey : event.ctrlKey && !event.altKey);
  const action = anywhere[event.key] ?? (drawer.open ? inDrawer : onPage)[event.key];
  if (!action || modified || help.open || event.repeat) return;

  event.preventDefault();
  action();
});

/**
 * Escape leaves a field, with its text, where it would close the drawer.
 * @param {HTMLElement} field
 * @param {Event} event
 */
function leave(field, event) {
  event.preventDefault();
  const next = field.closest(".comment")?.previousElementSibling ?? field.closest("dialog")?.querySelector(".pane:not([hidden])");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  else field.blur();
}

/** @param {string} selector */
function focusFirst(selector) {
  const element = document.querySelector(selector);
  if (element instanceof HTMLElement) element.focus();
}
