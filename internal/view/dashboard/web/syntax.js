// Colours for code, from highlight.js. A binary that was not built by `make` lacks that library, and shows none.

/** @import { Line } from "./lines.js" */
/** @typedef {[text: string, scope: string]} Piece */

/** Longer lines are minified code, over which the library can take seconds. */
const longest = 1000;

/** @type {Record<string, string>} names of files that the library does not know as languages */
const languages = { vue: "xml", svelte: "xml", astro: "xml", gemfile: "ruby", rakefile: "ruby", env: "ini" };
/** @type {Record<string, string>} */
const entities = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** @type {Promise<typeof import("./highlight/highlight.js").default | undefined> | undefined} */
let library;

function load() {
  return (library ??= import("./highlight/highlight.js").then(
    (module) => module.default,
    () => undefined,
  ));
}

export async function canHighlight() {
  return (await load()) !== undefined;
}

/**
 * Returns the pieces of each line that it can colour.
 * @param {string} path
 * @param {Line[]} lines
 * @returns {Promise<(Piece[] | undefined)[]>}
 */
export async function highlight(path, lines) {
  const highlighter = await load();
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))); // The plain lines are shown first.

  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = languages[ending] ?? ending;
  if (!highlighter?.getLanguage(language)) return [];

  /** @type {Map<Line, Piece[] | undefined>} */
  const coloured = new Map();
  // The file as it was and as it is are read apart, and so is each hunk, since each makes sense only by itself.
  for (const hunk of hunksOf(lines)) {
    for (const sign of ["-", "+"]) {
      if (sign === "-" && !hunk.some((line) => line.sign === sign)) continue;
      const side = hunk.filter((line) => (line.sign === sign || line.sign === " ") && line.code.length <= longest);
      const markup = highlighter.highlight(side.map(({ code }) => code).join("\n"), { language, ignoreIllegals: true }).value;
      const pieces = piecesOf(markup);
      side.forEach((line, i) => coloured.set(line, pieces[i]));
    }
  }
  return lines.map((line) => coloured.get(line));
}

/** @param {Line[]} lines */
function hunksOf(lines) {
  /** @type {Line[][]} */
  const hunks = [[]];
  for (const line of lines) {
    if (line.sign === "@") hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  return hunks;
}

/**
 * Reads the library's output, which is escaped text in nested spans, into lines of text. It never becomes markup.
 * @param {string} markup
 */
function piecesOf(markup) {
  /** @type {Piece[][]} */
  const lines = [[]];
  /** @type {string[]} */
  const scopes = [];
  for (const [token, opened] of markup.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (opened !== undefined) scopes.push(opened);
    else if (token === "</span>") scopes.pop();
    else if (token === "\n") lines.push([]);
    else lines.at(-1)?.push([token.replace(/&[#\w]+;/g, (entity) => entities[entity] ?? entity), scopes.at(-1) ?? ""]);
  }
  return lines;
}
