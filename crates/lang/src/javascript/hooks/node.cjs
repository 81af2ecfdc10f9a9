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
