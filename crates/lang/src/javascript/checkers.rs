//! The programs that check JavaScript and TypeScript.

use crate::checkers::Checkers;

pub static CHECKERS: Checkers = Checkers {
    drivers: "npm pnpm yarn bun deno npx bunx turbo nx lerna nr node",
    tests: "jest vitest mocha ava tap tape jasmine karma node:--test playwright:test cypress:run",
    suites: "",
    linters: "eslint tsc vue-tsc tsgo tsd prettier biome oxlint xo standard stylelint",
    keeping: "-t -g --grep --fgrep --testNamePattern --testPathPattern --testPathPatterns --test-name-pattern \
              --test-only --onlyChanged --changed",
    skipping: "--testPathIgnorePatterns --test-skip-pattern --exclude --ignore --listTests",
};
