// Runs in the process that Node's own runner starts for each file of tests.
"use strict";

const fs = require("fs");
const path = require("path");
const { trial, leave, record } = require("./hook.cjs");

leave();
if (trial.files.length && !trial.files.includes(path.relative(trial.root, process.argv[1]))) {
  fs.writeFileSync(record("node"), process.argv[1]);
  process.exit(0);
}

// For probes, here and in the programs that tests start. A test is an async resource, until it awaits.
process.env.PROOFRUN_TEST = `${process.argv[1]}\t`;
const { executionAsyncResource } = require("async_hooks");
Object.defineProperty(process, "proofrunTest", {
  get() {
    const test = /** @type {{name?: string}} */ (executionAsyncResource());
    return test.constructor?.name === "Test" ? `${process.argv[1]}\t${test.name}` : undefined;
  },
});
