// Talking to the server.

/** @import { Update } from "./types.js" */

// Unlike a cookie, this is kept apart by port. It leads locked.js here from the bare address.
localStorage.setItem("home", location.pathname);

/**
 * Hears updates for as long as the page is open. Each connection begins with the whole picture.
 * @param {(update: Update) => void} hear
 * @param {(online: boolean) => void} connected
 */
export function connect(hear, connected) {
  const stream = new EventSource("api/stream");
  stream.addEventListener("open", () => connected(true));
  stream.addEventListener("message", (event) => hear(JSON.parse(event.data)));
  stream.addEventListener("error", () => {
    connected(false);
    // A browser tries again after a lost connection, but not after a refusal.
    if (stream.readyState === EventSource.CLOSED) setTimeout(connect, 2000, hear, connected);
  });
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("the dashboard's server cannot be reached");
  });
  if (response.status === 401) throw new Error("`leopold watch` was started again: open the address that it printed");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @template Value
 * @param {string} path
 * @returns {Promise<Value>}
 */
export async function read(path) {
  return (await request(path)).json();
}

/**
 * @param {"stop" | "answer" | "steer"} action
 * @param {{item?: number, text?: string}} message
 */
export async function act(action, message) {
  await request(action, { method: "POST", body: JSON.stringify(message) });
}
