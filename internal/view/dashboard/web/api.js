// Asking the server, and having it act.

// Unlike a cookie, this is kept apart by port. It leads locked.js here from the bare address.
localStorage.setItem("home", location.pathname);

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("`leopold watch` does not answer");
  });
  if (response.status === 401) throw new Error("`leopold watch` was started again: open the address that it printed");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * @template Value
 * @param {string} path
 * @returns {Promise<Value>}
 */
export function read(path) {
  return request(path, { signal: AbortSignal.timeout(60_000) });
}

/**
 * Returns the server's receipt. It waits as long as that takes, since giving up would not take the request back.
 * @param {"stop" | "answer" | "steer" | "revise" | "undo" | "seen"} action
 * @param {object} message
 * @returns {Promise<string>}
 */
export async function act(action, message = {}) {
  if (document.body.classList.contains("offline")) throw new Error("nothing was sent, as `leopold watch` does not answer");
  return (await request(action, { method: "POST", body: JSON.stringify(message) })).receipt;
}
