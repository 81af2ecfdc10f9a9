// What every view uses. Strings only ever become text nodes, so nothing from a run can be markup.

/**
 * An element. `spec` is a tag with any classes, as in "p.quiet".
 * @param {string} spec
 * @param {Record<string, any>} props
 * @param {...any} children Strings and elements, in lists or not. Empty values are left out.
 * @returns {any}
 */
export function el(spec, props = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = Object.assign(document.createElement(tag), props);
  element.classList.add(...classes);
  element.append(...children.flat(3).filter(Boolean));
  return element;
}

/**
 * A part of the page that is rebuilt only when its data changes, so that focus and typing survive.
 * @param {string} spec
 * @param {(data: any) => any} draw
 */
export function part(spec, draw) {
  const element = el(spec);
  let shown = "";
  /** @param {any} data */
  const show = (data) => {
    if (JSON.stringify(data) === shown) return;
    shown = JSON.stringify(data);
    const focused = element.contains(document.activeElement) && document.activeElement?.id;
    element.replaceChildren(...el("div", {}, draw(data)).childNodes);
    element.hidden = !element.firstChild;
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  };
  return { element, show };
}

/**
 * @param {string} path
 * @param {object} [body] With one, the request writes and carries the token.
 */
export async function api(path, body) {
  const headers = { "X-Proofrun-Token": sessionStorage.getItem("token") ?? "" };
  const response = await fetch(`/api/${path}`, body && { method: "POST", headers, body: JSON.stringify(body) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** @type {Record<string, string[]>} */
const TONES = {
  good: ["passed", "executed", "loaded", "cross-checked", "approved", "accepted"],
  bad: ["failed", "block", "destructive", "abandoned"],
  wait: ["review", "unproven", "waiting", "paused", "stopped", "gate", "checkpoint", "limit", "open", "write"],
  busy: ["running", "planning"],
};

/** @param {string} word */
export const tone = (word) => Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "plain";

/** @param {string} word @param {string} [like] The word whose colour it takes. */
export const pill = (word, like = word) => el(`span.pill.${tone(like)}`, {}, word);

/** @param {number} seconds */
export function elapsed(seconds) {
  const whole = Math.floor(seconds);
  if (whole < 60) return `${whole < 10 ? seconds.toFixed(1) : whole}s`;
  const [big, small, units] = whole < 3600 ? [whole / 60, whole % 60, "ms"] : [whole / 3600, (whole % 3600) / 60, "hm"];
  return `${Math.floor(big)}${units[0]} ${Math.floor(small)}${units[1]}`;
}

/** @param {string[]} heads @param {any[][]} rows */
export function table(heads, rows) {
  const row = (/** @type {string} */ tag, /** @type {any[]} */ cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("div.scroll", {}, el("table", {}, el("thead", {}, row("th", heads)), el("tbody", {}, rows.map((cells) => row("td", cells)))));
}
