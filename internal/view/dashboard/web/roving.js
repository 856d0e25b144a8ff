// A list that is one Tab stop, in which the arrow keys move.

/** @type {Record<string, (at: number, last: number) => number>} */
const moves = {
  ArrowDown: (at) => at + 1,
  ArrowRight: (at) => at + 1,
  ArrowUp: (at) => at - 1,
  ArrowLeft: (at) => at - 1,
  Home: () => 0,
  End: (_, last) => last,
};

/**
 * @param {HTMLElement} box
 * @param {string} selector for its stops, which may come and go
 */
export function rove(box, selector) {
  const stops = () => /** @type {HTMLElement[]} */ ([...box.querySelectorAll(selector)]);
  /** @type {EventTarget | null} */
  let latest = null;

  function mark() {
    const all = stops();
    const current = all.find((stop) => stop === latest) ?? all.find((stop) => stop.ariaPressed === "true") ?? all[0];
    for (const stop of all) stop.tabIndex = stop === current ? 0 : -1;
  }
  new MutationObserver(mark).observe(box, { childList: true, subtree: true });
  mark();

  box.addEventListener("focusin", ({ target }) => {
    latest = target;
    mark();
  });
  box.addEventListener("keydown", (event) => {
    const all = stops();
    const at = all.findIndex((stop) => stop === event.target);
    const move = moves[event.key];
    if (at < 0 || !move || event.altKey || event.metaKey) return;

    event.preventDefault();
    all[move(at, all.length - 1)]?.focus();
  });
}
