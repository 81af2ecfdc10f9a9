// One node's output, as it streams.

import { api, el, part, pill } from "./dom.js";

const MOST_LINES = 3000;

/** @param {string} run */
export function outputPart(run) {
  const lines = el("div");
  const logs = part("div", ({ stderr, verify }) => [
    stderr && [el("div.label", {}, "stderr"), el("div.got", {}, stderr)],
    verify && [el("div.label", {}, "The verify command"), el("div", {}, verify)],
  ]);
  const pane = el("div.card.output", { tabIndex: 0, role: "log", ariaLabel: "Output" }, lines, logs.element);
  /** @type {{path: string, from: number | null, busy: boolean}} */
  let reading = { path: "", from: null, busy: false };
  /** The attempt that the person chose, by node. Otherwise the latest is followed. */
  const chosen = new Map();
  let again = () => {};

  const head = part("div", ({ node, calls, attempt }) => {
    const options = Array.from({ length: calls }, (_, n) => el("option", { value: n + 1, selected: n + 1 === attempt }, `Attempt ${n + 1}`));
    const onchange = (/** @type {any} */ event) => {
      chosen.set(node.id, Number(event.target.value));
      again();
    };
    return [
      el("h2", {}, `Output of ${node.id}`, pill(node.state), calls > 1 && el("select", { id: "attempt", ariaLabel: "Attempt", onchange }, options)),
      node.detail && el("p.detail", {}, node.detail),
    ];
  });

  /** @param {any} node @param {number} calls */
  async function show(node, calls) {
    again = () => show(node, calls);
    const attempt = chosen.get(node.id) ?? calls;
    head.show({ node: { id: node.id, state: node.state, detail: node.detail }, calls, attempt });
    const path = `runs/${run}/output/${node.id.replaceAll("/", "~")}/${attempt}`;
    if (path !== reading.path) {
      reading = { path, from: null, busy: false };
      lines.replaceChildren();
    }
    const mine = reading;
    if (mine.busy) return;
    mine.busy = true;
    const more = await api(`${path}/${mine.from ?? "end"}`).finally(() => (mine.busy = false));
    if (mine !== reading) return;
    mine.from = more.next;
    const following = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 8;
    if (more.skipped) lines.append(el("div.label", {}, "Earlier output is left out; proofrun show has it all"));
    for (const { kind, text } of more.entries.slice(-MOST_LINES)) {
      lines.append(el(kind === "saying" ? "span" : `div.${kind}`, {}, text || " "));
    }
    while (lines.childElementCount > MOST_LINES) lines.firstChild.remove();
    logs.show({ stderr: more.stderr, verify: more.verify });
    pane.classList.toggle("nothing", !pane.textContent);
    if (following) pane.scrollTop = pane.scrollHeight;
  }
  return { element: el("section", {}, head.element, pane), show };
}
