// Which item is open, and at which tab. That is the address's fragment, so it outlasts a reload and Back undoes it.

export function here() {
  const [id = "", tab = ""] = location.hash.slice(1).split("/");
  return { id, tab };
}

/** @param {string} id of the item to open, or "" for none */
export function go(id) {
  if (id === here().id) return;
  history.pushState(null, "", id ? `#${id}` : location.pathname);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** @param {string} tab */
export function noteTab(tab) {
  history.replaceState(null, "", `#${here().id}/${tab}`);
}
