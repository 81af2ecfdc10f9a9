// The probe of one file. Its text is planted there, so it works where no hook is loaded.
/* exported probe */

/** @returns {(number: number) => boolean} */
function probe(/** @type {string} */ path, /** @type {string} */ flag) {
  /** @type {any} */
  const world = globalThis;
  const { process } = world;
  // Taken now, so that no later mock reaches them.
  const { existsSync, readFileSync, openSync, writeSync, closeSync } =
    (process.getBuiltinModule || module.require.bind(module))("fs");
  const on = existsSync(flag) ? Number(readFileSync(flag, "utf8")) : -1;
  const [inherited, jest] = [process.env.PROOFRUN_TEST || "\t", Symbol.for("$$jest-matchers-object")];
  /** @type {unknown} */
  let last;
  /** @type {boolean[]} */
  let seen = [];
  return (number) => {
    const [worker, state] = [world.__vitest_worker__, world[jest] && world[jest].state];
    const test = worker ? worker.current : state ? state.currentTestName : process.proofrunTest;
    if (test !== last) [last, seen] = [test, []];
    if (number >= 0 && !seen[number]) {
      seen[number] = true;
      let witness = test || inherited;
      if (worker) witness = `${worker.filepath}\t${test && test.type === "test" ? test.name : ""}`;
      else if (state) witness = `${state.testPath}\t${test || ""}`;
      const file = openSync(path, "a");
      writeSync(file, `${number}\t${witness.replace(/\n/g, " ")}\n`);
      closeSync(file);
    }
    return number === on;
  };
}
