// Listens to Mocha's runner. A second reporter would displace the command's own.
"use strict";

const fs = require("fs");
const path = require("path");
const { prototype } = require("events");
const { trial, leave, record } = require("./hook.cjs");

/** @type {Record<string, string>} */
const STATUSES = { pass: "passed", fail: "failed", pending: "skipped" };
const { emit } = prototype;
const { writeSync } = fs;
const { stringify } = JSON;
const isSelected = (/** @type {{file?: string}} */ test) =>
  !trial.files.length || !test.file || trial.files.includes(path.relative(trial.root, test.file));
/** @type {unknown} */
let runner;
let records = -1;

/** @this {any} */
prototype.emit = function (/** @type {string} */ event, /** @type {any[]} */ ...given) {
  const [subject] = given;
  if (!runner && event === "start" && this.suite?.root) {
    [runner, records] = [this, fs.openSync(record("mocha"), "w")];
    leave();
  }
  if (this === runner && (event === "test" || event === "test end")) {
    const proofrunTest = event === "test" ? `${subject.file ?? ""}\t${subject.title}` : undefined;
    Object.assign(process, { proofrunTest });
  }
  if (this === runner && event === "suite" && subject.tests) {
    subject.tests = subject.tests.filter(isSelected);
    if (trial.bail && typeof subject.bail === "function") subject.bail(true);
  } else if (this === runner && Object.hasOwn(STATUSES, event)) {
    const line = { file: subject.file ?? null, name: subject.fullTitle(), leaf: subject.title, status: STATUSES[event] };
    writeSync(records, `${stringify(line)}\n`);
  }
  return emit.call(this, event, ...given);
};
