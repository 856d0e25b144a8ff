// Figures as the commands print them.

/** @param {number} seconds */
export function duration(seconds) {
  const s = Math.max(Math.round(seconds), 0);
  if (s < 60) return `${s}s`;
  const [major, minor, units] = s < 3600 ? [s / 60, s % 60, "ms"] : [s / 3600, (s % 3600) / 60, "hm"];
  const rest = minor >= 1 ? ` ${String(Math.floor(minor)).padStart(2, "0")}${units[1]}` : "";
  return `${Math.floor(major)}${units[0]}${rest}`;
}

/** @param {number} seconds */
export function countdown(seconds) {
  const s = Math.max(Math.round(seconds), 0);
  return `${Math.floor(s / 3600)}:${new Date(s * 1000).toISOString().slice(14, 19)}`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} time */
export function secondsSince(time) {
  return (Date.now() - Date.parse(time)) / 1000;
}

/** @param {(string | false | 0 | undefined)[]} parts */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}
