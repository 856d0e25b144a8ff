// What the person has typed and not sent. It outlasts a reload, and a new start of the server on the same port.

import { run } from "./run.js";

/** @param {string} name */
function keyOf(name) {
  return `draft ${run.status?.project_id} ${name}`;
}

/**
 * @param {string} name
 * @param {string} text which removes the draft if it is empty
 */
export function saveDraft(name, text) {
  if (text) localStorage.setItem(keyOf(name), text);
  else localStorage.removeItem(keyOf(name));
}

/** @param {string} name */
export function loadDraft(name) {
  return localStorage.getItem(keyOf(name)) ?? "";
}

/**
 * The names of the drafts that begin with a prefix.
 * @param {string} prefix
 */
export function draftsUnder(prefix) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(keyOf(prefix)));
  return keys.map((key) => key.slice(keyOf("").length));
}

/**
 * Removes a draft that has been sent, unless more has been typed since, here or in another tab.
 * @param {string} name
 * @param {string} sent
 */
export function dropDraft(name, sent) {
  if (loadDraft(name) === sent) saveDraft(name, "");
}
