"use strict";

const { trial, leave, record, only } = require("./hook.cjs");

leave();
if (!process.argv.some((word) => /^--(json|outputFile)/.test(word))) {
  const more = only.map((file) => file.replace(/[^\w/]/g, "\\$&"));
  if (only.length) more.push("--passWithNoTests");
  if (trial.bail && !process.argv.some((word) => /^(--bail|-b)/.test(word))) more.push("--bail=1");
  if (trial.lift && !process.argv.some((word) => /^--coverageThreshold/.test(word))) more.push("--coverageThreshold={}");
  process.argv.splice(2, 0, ...more, "--json", `--outputFile=${record("jest")}`);
}
