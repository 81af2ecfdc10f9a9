// The live graph. Nodes that can run together form a column, and columns wrap like words, so a
// large graph stays at a readable size. Lines are drawn where the browser has put the nodes.

import { el, elapsed, part, tone } from "./dom.js";

const CROWDED = 30;
const SVG = "http://www.w3.org/2000/svg";
/** @type {Record<string, string>} */
const MARKS = { passed: "✓", failed: "✕", running: "●", waiting: "?", skipped: "–", pending: "○" };
/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** @param {any[]} nodes */
function waves(nodes) {
  const columns = [];
  const placed = new Set();
  for (let left = nodes; left.length; left = left.filter((node) => !placed.has(node.id))) {
    const ready = left.filter((node) => node.depends_on.every((/** @type {string} */ id) => placed.has(id)));
    columns.push(ready.length ? ready : left);
    columns[columns.length - 1].forEach((node) => placed.add(node.id));
  }
  return columns;
}

/** @param {(id: string) => void} select */
export function graphPart(select) {
  const lines = document.createElementNS(SVG, "svg");
  /** @type {{nodes: any[], selected: string}} */
  let shown = { nodes: [], selected: "" };
  const box = (/** @type {string} */ id) => document.getElementById(`node-${id}`);

  /** @param {any} node */
  function button(node) {
    const facts = [node.basis ?? node.state, node.attempts > 1 && `×${node.attempts}`, node.seconds && elapsed(node.seconds), node.cost_usd && `$${node.cost_usd.toFixed(2)}`];
    const chosen = node.id === shown.selected;
    return el(
      `button.node.${tone(node.state)}`,
      { id: `node-${node.id}`, title: `${node.id}: ${node.state}`, ariaPressed: `${chosen}`, tabIndex: chosen ? 0 : -1, onclick: () => select(node.id) },
      el("span.mark", { ariaLabel: node.state, role: "img" }, MARKS[node.state]),
      el("span.name", {}, node.id),
      el("span.facts", {}, facts.filter(Boolean).join(" · ")),
    );
  }

  function connect() {
    const crowded = shown.nodes.length > CROWDED;
    lines.replaceChildren();
    for (const node of shown.nodes) {
      for (const parent of node.depends_on) {
        const [from, to, chosen] = [box(parent), box(node.id), [node.id, parent].includes(shown.selected)];
        if (!from || !to) continue;
        const [x1, y1, x2, y2] = [from.offsetLeft + from.offsetWidth, from.offsetTop + from.offsetHeight / 2, to.offsetLeft, to.offsetTop + to.offsetHeight / 2];
        if (!chosen && crowded && (x2 < x1 || x2 - x1 > 60)) continue;
        const path = document.createElementNS(SVG, "path");
        path.setAttribute("d", `M${x1},${y1} C${x1 + 24},${y1} ${x2 - 24},${y2} ${x2},${y2}`);
        path.classList.toggle("chosen", chosen);
        lines.append(path);
      }
    }
  }

  const graph = part("div.graph", ({ nodes }) => [lines, waves(nodes).map((wave) => el(wave.length > 12 ? "div.wave.wide" : "div.wave", {}, wave.map(button)))]);
  Object.assign(graph.element, { role: "group", ariaLabel: "Nodes; the arrow keys move between them" });
  graph.element.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    const buttons = [...graph.element.querySelectorAll("button")];
    const next = buttons[buttons.indexOf(document.activeElement) + ARROWS[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  });
  new ResizeObserver(connect).observe(graph.element);

  /** @param {any[]} nodes @param {string} selected */
  function show(nodes, selected) {
    shown = { nodes, selected };
    graph.element.classList.toggle("crowded", nodes.length > CROWDED);
    graph.show(shown);
    connect();
  }
  return { element: el("div.card.pane", {}, graph.element), show };
}
