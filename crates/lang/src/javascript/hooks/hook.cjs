// What a trial asks of Node, which loads this file before every program. A runner's own hook is the
// file beside this one that bears its package's name.
"use strict";

const fs = require("fs");
const path = require("path");

/** @type {{root: string, records: string, files: string[], bail: boolean, lift: boolean, types: boolean}} */
const trial = JSON.parse(fs.readFileSync(path.join(__dirname, "trial.json"), "utf8"));
const LINTERS = `@biomejs/biome cspell dprint eslint jshint knip markdownlint-cli markdownlint-cli2 oxfmt oxlint
  prettier publint pyright semistandard size-limit standard stylelint ts-standard tslint xo`.split(/\s+/);
const OTHER_RUNNERS = ["ava", "jasmine", "tap", "tape", "uvu"];

/** Leaves the programs that tests start as they would be outside a trial. */
function leave() {
  const own = `--require=${JSON.stringify(__filename)}`;
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(own, "").trim();
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
}

/** The installed package that this process runs, and its folder. */
function program() {
  try {
    const found = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)(?=\/)/.exec(fs.realpathSync(process.argv[1]));
    return found ? [found[1].replace(/^jest-cli$/, "jest"), found[0]] : ["", ""];
  } catch {
    return ["", ""];
  }
}

/** Takes away the floor of a coverage tool, whose options cannot be overruled from outside. */
function liftFloor(/** @type {string} */ name, /** @type {string} */ folder) {
  const nothing = async () => {};
  if (name === "nyc") require(folder).prototype.checkCoverage = nothing;
  if (name === "c8") require(`${folder}/lib/commands/check-coverage.js`).checkCoverages = nothing;
}

const [name, folder] = require("worker_threads").isMainThread ? program() : ["", ""];
const hook = path.join(__dirname, `${process.env.NODE_TEST_CONTEXT ? "node" : name}.cjs`);
const words = process.argv.slice(2);
module.exports = {
  trial,
  leave,
  /** A new file for a runner's results. */
  record: (/** @type {string} */ runner) => path.join(trial.records, `${runner}-${Date.now()}-${process.pid}`),
  /** The files to run, where naming them can only narrow what the command asks for. */
  only: words.every((word) => word.startsWith("-") || word === "run")
    ? trial.files.map((file) => path.join(trial.root, file))
    : [],
};

if (trial.lift && LINTERS.includes(name)) process.exit(0);
if (!trial.types && ["typescript", "vue-tsc"].includes(name) && /--noEmit(?! false)\b/.test(words.join(" "))) process.exit(0);
if (OTHER_RUNNERS.includes(name)) leave();
if (name !== "hook" && fs.existsSync(hook)) require(hook);
try {
  if (trial.lift) liftFloor(name, folder);
} catch {
  // Another version keeps its floor, and the trial says that a step objected.
}
