// Building the page. Text only ever becomes text nodes, so nothing that a repository or a model wrote can be markup.

import { rove } from "./roving.js";

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

/**
 * Replaces an element's children, leaving out those that are not there.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  return parent;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * The element of that class in one that was made with it.
 * @param {Element | undefined} whole
 * @param {string} className
 */
export function part(whole, className) {
  const element = whole?.querySelector(`.${className}`);
  if (!(element instanceof HTMLElement)) throw new Error(`no .${className} where one was made`);
  return element;
}

/**
 * Sets an element's text, and hides it while it has none.
 * @param {HTMLElement} element
 * @param {string} [text]
 */
export function say(element, text = "") {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = text === "";
}

/**
 * Sets custom properties, since the content security policy forbids style attributes.
 * @template {HTMLElement} Styled
 * @param {Styled} element
 * @param {Record<string, number>} values
 */
export function measure(element, values) {
  for (const [name, value] of Object.entries(values)) element.style.setProperty(`--${name}`, String(value));
  return element;
}

/**
 * Shows what is between backticks as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`\n]+)`/).map((piece, i) => (i % 2 ? el("code", {}, piece) : piece));
}

/** @param {string} text */
export function empty(text) {
  return el("p", { class: "empty" }, ...prose(text));
}

/**
 * A link that opens an item.
 * @param {string} id
 * @param {string} className
 * @param {Child[]} children
 */
export function itemLink(id, className, ...children) {
  return el("a", { href: `#${id}`, class: className }, ...children);
}

/**
 * @param {number} index
 * @param {string} title
 */
export function itemTitle(index, title) {
  return el("span", { class: "title" }, el("span", { class: "number" }, String(index)), ...prose(title));
}

/** @param {number} share from 0 to 1 */
export function gauge(share) {
  return measure(el("span", { class: "gauge" }), { share: Math.min(share, 1) });
}

/**
 * Fills a group with buttons of which one is pressed, and returns a function that shows another as pressed.
 * @template {string} Name
 * @param {HTMLElement} group
 * @param {readonly Name[]} names
 * @param {Name} first
 * @param {(name: Name) => void} choose
 */
export function choices(group, names, first, choose) {
  const buttons = names.map((name) => {
    const button = el("button", { type: "button" }, name);
    button.addEventListener("click", () => {
      press(name);
      choose(name);
    });
    return button;
  });

  /** @param {Name} name */
  function press(name) {
    buttons.forEach((button, i) => (button.ariaPressed = String(names[i] === name)));
  }
  press(first);
  rove(fill(group, ...buttons), "button");
  return press;
}

/**
 * Keeps one child for each key, in order. A child that stays is not moved, so it keeps its focus and what was typed in it.
 * @template Value
 * @param {HTMLElement} parent
 * @param {Value[]} values
 * @param {(value: Value) => string} keyOf
 * @param {(value: Value) => HTMLElement} make
 */
export function keep(parent, values, keyOf, make) {
  const wanted = new Set(values.map(keyOf));
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const child of [...parent.children]) {
    if (child instanceof HTMLElement && wanted.has(child.dataset.key ?? "")) kept.set(child.dataset.key ?? "", child);
    else child.remove();
  }
  return values.map((value, i) => {
    const child = kept.get(keyOf(value)) ?? make(value);
    child.dataset.key = keyOf(value);
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
    return child;
  });
}

/** @param {unknown} error */
export function sentence(error) {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}
