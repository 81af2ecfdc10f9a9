// The list of runs.

import { api, el, elapsed, part, pill } from "./dom.js";

/** @param {any} listed */
function row({ run, passed, nodes, cost }) {
  const wait = run.waiting[0];
  const started = new Date(run.started_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return el(
    "a.row",
    { href: `#run=${run.id}`, id: `run-${run.id}` },
    pill(run.verdict ?? wait?.kind ?? run.status),
    el(
      "span.what",
      {},
      el("strong", {}, run.title),
      el("span.quiet", {}, wait ? `${wait.id}: ${wait.message}` : run.folder),
    ),
    el("span.quiet.figures", {}, el("span", {}, `${passed} of ${nodes}`), el("span", {}, cost === "unknown" ? "cost unknown" : cost), el("span", {}, elapsed(run.seconds)), el("span", {}, started)),
  );
}

/** @param {any} runs */
function draw({ waiting, running, rest, older, damaged }) {
  const group = (/** @type {string} */ title, /** @type {any[]} */ runs) =>
    runs.length && el("section", {}, el("h2", {}, title, el("span.count", {}, `${runs.length}`)), el("div.card.rows", {}, runs.map(row)));
  const none = !(waiting.length + running.length + rest.length);
  return [
    el("h1", {}, "Runs"),
    none && el("div.card.empty", {}, el("p", {}, "No runs yet. Start one with"), el("code", {}, "proofrun auto 'GOAL' --verify-cmd 'YOUR TEST COMMAND'")),
    group("Waiting for you", waiting),
    group("Running", running),
    group("Earlier", rest),
    older && el("p.quiet", {}, `${older} older runs are not shown.`),
    damaged.map((/** @type {string} */ error) => el("p.bad", {}, error)),
  ];
}

export function listView() {
  document.title = "proofrun";
  const runs = part("div", draw);
  return { elements: [runs.element], refresh: async () => runs.show(await api("runs")) };
}
