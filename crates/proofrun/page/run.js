// One run: its verdict, what it waits for, its graph, its output and its change.

import { drawAccount, drawFiles } from "./change.js";
import { api, el, elapsed, part, pill, tone } from "./dom.js";
import { graphPart } from "./graph.js";
import { outputPart } from "./output.js";

/** @param {any} data */
function drawVerdict({ title, folder, word, headline, proof }) {
  return [
    el("p.quiet", {}, el("a", { href: "#" }, "Runs"), ` / ${folder}`),
    el("h1", {}, title),
    el(`div.card.verdict.${tone(word)}`, { role: "status" }, el("strong", {}, headline), proof.map((/** @type {string} */ line) => el("span", {}, line))),
  ];
}

/** @param {[string, string][]} figures */
const drawFigures = (figures) => figures.map(([name, value]) => el("div.card", {}, el("dt", {}, name), el("dd", {}, value)));

/** @param {string} next */
function drawNext(next) {
  const [, words, command] = next.match(/^(.*?): (proofrun .*)$/s) ?? ["", next, ""];
  return el("div.card.next", {}, el("span.quiet", {}, words), command && el("code", {}, command));
}

/** @param {string} run */
export function runView(run) {
  /** @type {any} */
  let latest;
  let [selected, patchOf, patch] = ["", "", { patch: "", cut: false }];
  /** What has been typed for each question, which outlives a redraw. */
  const notes = new Map();

  /** @param {any} wait @param {number | null} asked */
  function question(wait, asked) {
    const title = el("h2", {}, pill(wait.kind), wait.id);
    if (asked === null) return el("div.card.ask", {}, title, el("p", {}, `${wait.message} (until ${new Date(wait.until).toLocaleString()})`));
    const hint = wait.kind === "checkpoint" ? "Your answer, for the agent" : "A note, which goes back to the agent with a rejection";
    const note = el("textarea", { id: `note-${wait.id}`, placeholder: hint, ariaLabel: hint, value: notes.get(asked) ?? "", oninput: () => notes.set(asked, note.value) });
    const failure = el("span.bad", { role: "alert" });
    const send = (/** @type {boolean} */ approve) => () =>
      api(`runs/${run}/answer`, { node: wait.id, asked, approve, note: note.value }).then(refresh, (error) => (failure.textContent = error.message));
    const yes = el("button.primary", { onclick: send(true) }, wait.kind === "checkpoint" ? "Send the answer" : "Approve");
    return el("div.card.ask", {}, title, el("pre", { tabIndex: 0 }, wait.message), note, el("div.buttons", {}, yes, el("button", { onclick: send(false) }, "Reject"), failure));
  }

  const verdict = part("div", drawVerdict);
  const figures = part("dl.figures", drawFigures);
  const questions = part("div", ({ waiting, asked }) => waiting.map((/** @type {any} */ wait) => question(wait, asked[wait.id])));
  const next = part("div", (text) => text && drawNext(text));
  const output = outputPart(run);
  const graph = graphPart((id) => {
    selected = id;
    showNodes();
  });
  const files = part("section", drawFiles);
  const account = part("div", drawAccount);

  /** Follows the node that matters most, until the person picks one. */
  function showNodes() {
    const since = (/** @type {string} */ id) => (Object.hasOwn(latest.since, id) ? Math.floor((Date.now() - Date.parse(latest.since[id])) / 1000) : 0);
    const nodes = latest.receipt.run.nodes.map((/** @type {any} */ node) => ({ ...node, seconds: node.seconds + since(node.id) }));
    const having = (/** @type {string} */ state) => nodes.findLast((/** @type {any} */ node) => node.state === state);
    const node = nodes.find((/** @type {any} */ node) => node.id === selected) ?? ["running", "failed", "waiting", "passed"].map(having).find(Boolean) ?? nodes[0];
    graph.show(nodes, node.id);
    return output.show(node, latest.calls[node.id]);
  }

  async function refresh() {
    latest = await api(`runs/${run}`);
    const { receipt, live, asked, cost } = latest;
    const { title, folder, status, waiting, tokens, lanes, id } = receipt.run;
    const { command, headline, build_evidence: build } = receipt;
    document.title = `${receipt.verdict ?? status} · ${title} · proofrun`;
    const ran = command && `${command.command} ${command.exit === null ? "timed out" : `exited ${command.exit}`} in ${elapsed(command.seconds)}, on tree ${command.tree.slice(0, 8)}`;
    const branches = (lanes ?? []).map((/** @type {any} */ lane) => `branch ${lane.branch}`);
    const caveats = receipt.run.caveats.map((/** @type {string} */ caveat) => `the agent says: ${caveat}`);
    const proof = [ran, ...receipt.proof, ...caveats, ...branches].filter((line) => line && !headline.includes(line));
    verdict.show({ title, folder: `${folder.split("/").pop()} / ${id}`, word: receipt.verdict ?? status, headline, proof });
    figures.show([
      ["Status", status],
      ["Cost", cost],
      ["Time", elapsed(live ? Math.floor((Date.now() - Date.parse(receipt.run.started_at)) / 1000) : receipt.run.seconds)],
      ["Tokens", tokens.input + tokens.output ? `${tokens.input.toLocaleString()} in, ${tokens.output.toLocaleString()} out` : "not reported"],
      ["Build question", build ? `${build.answer} (${build.actor})` : "not asked"],
    ]);
    questions.show({ waiting, asked });
    next.show(live || Object.values(asked).some((line) => line !== null) ? "" : receipt.next_action);
    account.show({ tools: receipt.tools, findings: receipt.findings, ledger: receipt.ledger });
    await showNodes();
    const version = JSON.stringify([receipt.change?.head, status, lanes && latest.calls]);
    if (version !== patchOf) [patch, patchOf] = [await api(`runs/${run}/patch`), version];
    files.show({ ...patch, ledger: receipt.ledger, findings: receipt.findings });
  }

  const nodes = el("section", {}, el("h2", {}, "Graph"), graph.element);
  return { elements: [verdict.element, figures.element, questions.element, next.element, nodes, output.element, files.element, account.element], refresh };
}
