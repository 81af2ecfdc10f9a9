"use strict";

const { trial, leave, record, only } = require("./hook.cjs");

leave();
const has = (/** @type {RegExp} */ option) => process.argv.some((word) => option.test(word));
if (!has(/^--(outputFile(=|$|\.json)|$)/)) {
  const more = [...(has(/^--reporter/) ? [] : ["--reporter=default"]), "--reporter=json"];
  more.push(`--outputFile.json=${record("vitest")}`, ...only);
  if (only.length && !has(/^--passWithNoTests/)) more.push("--passWithNoTests");
  if (trial.bail && !has(/^--bail/)) more.push("--bail=1");
  if (trial.lift) {
    // A floor may be set for each glob, so only switching coverage off lifts them all.
    process.argv = process.argv.filter((word) => !/^--coverage(\.enabled)?(=\w+)?$/.test(word));
    more.push("--coverage.enabled=false");
  }
  process.argv.push(...more);
}
