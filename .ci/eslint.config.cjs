const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.mjs", "**/*.cjs"], languageOptions: { globals: globals.node } },
  // Planted as text, so it is no module.
  { files: ["**/probe.cjs"], languageOptions: { sourceType: "script" } },
];
