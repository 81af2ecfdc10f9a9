// The change: each file's diff beside its evidence, then tools, findings and the ledger.

import { el, pill, table } from "./dom.js";

const MOST_LINES = 1500;
const MOST_ROWS = 500;

/** The files of a patch, each with its names (two if it moved) and its lines. @param {string} patch */
function split(patch) {
  return patch.split(/^diff --git /m).slice(1).map((text) => {
    const lines = text.trimEnd().split("\n");
    const start = lines.findIndex((line) => line.startsWith("@@"));
    const head = start < 0 ? lines : lines.slice(0, start);
    const names = head.flatMap((line) => line.match(/^(?:rename from |rename to |--- a\/|\+\+\+ b\/)(.*?)\t?$/)?.[1] ?? []);
    return {
      names: names.length ? [...new Set(names)] : [lines[0].slice(2, lines[0].length / 2)],
      lines: start < 0 ? lines.slice(1) : lines.slice(start),
    };
  });
}

/** @param {any} entry */
const standing = (entry) => (entry.how ? pill(entry.how) : pill(entry.reason, entry.accepted_by ? "" : "open"));
/** @param {any} entry */
const detail = (entry) => [entry.detail, entry.accepted_by && `Accepted by ${entry.accepted_by}.`].filter(Boolean).join(" ");

/** @param {any} data */
export function drawFiles({ patch, cut, ledger, findings }) {
  const entries = [...ledger.excluded, ...ledger.analysed];
  const files = split(patch).map(({ names, lines }, index) => {
    const own = entries.filter((entry) => names.includes(entry.subject) && (entry.stage === "build" || entry.reason));
    const found = findings.filter((/** @type {any} */ finding) => names.includes(finding.source_ref?.replace(/:\d+$/, "")));
    const count = (/** @type {string} */ sign) => lines.filter((line) => line[0] === sign).length;
    const line = (/** @type {string} */ text) => el(`div.${{ "+": "added", "-": "removed", "@": "hunk" }[text[0]] ?? "same"}`, {}, text);
    return el(
      "details.card.file",
      { open: index < 12 && lines.length < 300 },
      el("summary", {}, el("code", {}, names.join(" → ")), el("span.good", {}, `+${count("+")}`), el("span.bad", {}, `−${count("-")}`)),
      el(
        "div.beside",
        {},
        el("div.diff", { tabIndex: 0 }, lines.slice(0, MOST_LINES).map(line), lines.length > MOST_LINES && el("div.hunk", {}, `${lines.length - MOST_LINES} more lines`)),
        el(
          "aside",
          {},
          found.map((/** @type {any} */ finding) => el("p", {}, pill(finding.rule, finding.approved_by ? "" : finding.level), finding.message)),
          own.map((entry) => el("p", {}, standing(entry), detail(entry))),
          !own.length && el("p.quiet", {}, "No check has looked at this file."),
        ),
      ),
    );
  });
  return files.length && [el("h2", {}, "Change", el("span.count", {}, `${files.length}`)), files, cut && el("p.quiet", {}, "The rest is left out; proofrun show --diff has it all.")];
}

/** @param {any} receipt */
export function drawAccount({ tools, findings, ledger }) {
  const section = (/** @type {string} */ title, /** @type {string[]} */ heads, /** @type {any[][]} */ rows) =>
    rows.length &&
    el(
      "section",
      {},
      el("h2", {}, title, el("span.count", {}, `${rows.length}`)),
      el("div.card", {}, table(heads, rows.slice(0, MOST_ROWS))),
      rows.length > MOST_ROWS && el("p.quiet", {}, `The first ${MOST_ROWS}; proofrun show --json has them all.`),
    );
  const code = (/** @type {string} */ text) => el("code", {}, text);
  return [
    section("Tools", ["Tool", "Change", "Effect", "Where"], tools.map((/** @type {any} */ tool) => [code(tool.name), tool.change, pill(tool.effect), code(tool.source_ref)])),
    section(
      "Findings",
      ["Level", "Rule", "What", "Where"],
      findings.map((/** @type {any} */ f) => [pill(f.approved_by ? "approved" : f.level), f.rule, [f.message, f.remedy && el("pre", {}, f.remedy)], code(f.source_ref)]),
    ),
    section("Ledger", ["Subject", "Stage", "Entry", "Detail"], [...ledger.excluded, ...ledger.analysed].map((entry) => [code(entry.subject), entry.stage, standing(entry), detail(entry)])),
  ];
}
