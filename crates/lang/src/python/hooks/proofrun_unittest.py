"""A hook on unittest's text runner that records results and selects tests."""

import os
import sys
from collections.abc import Iterator
from typing import Any
from unittest.runner import TextTestRunner
from unittest.suite import TestSuite

trial: Any = sys.modules["proofrun_trial"]
RUN = TextTestRunner.run


def file_of(test: Any) -> str:
    file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
    return os.path.abspath(file) if os.path.abspath(file).startswith(trial.COPY + os.sep) else ""


def leaf(test: Any) -> str:
    return str(test.id()).rpartition(".")[2]


def leaves(suite: Any) -> "Iterator[Any]":
    for test in suite:
        yield from leaves(test) if type(test) is TestSuite else [test]


def run(self: Any, test: Any) -> Any:
    if trial.INSIDE in os.environ:
        return RUN(self, test)
    records, make = trial.Records("unittest"), self._makeResult
    self.failfast |= trial.TRIAL["bail"]
    if trial.TRIAL["files"] and type(test) is TestSuite:
        chosen = [one for one in leaves(test) if not file_of(one) or trial.is_selected(file_of(one), leaf(one))]
        test = TestSuite(chosen) if chosen else test

    def counts(result: Any) -> "tuple[int, int]":
        failed = len(result.failures) + len(result.errors) + len(result.unexpectedSuccesses)
        return failed, len(result.skipped) + len(result.expectedFailures)

    def made() -> Any:
        result = make()
        start, stop, before = result.startTest, result.stopTest, [counts(result)]

        def started(one: Any) -> None:
            before[0] = counts(result)
            os.environ["PROOFRUN_TEST"] = f"{file_of(one)}::{leaf(one)}"
            start(one)

        def stopped(one: Any) -> None:
            stop(one)
            os.environ.pop("PROOFRUN_TEST", None)
            failed, skipped = (now > then for now, then in zip(counts(result), before[0]))
            status = "failed" if failed else "skipped" if skipped else "passed"
            file, name = file_of(one), one.id()
            name = name.replace(f"{type(one).__module__}.", "", 1) if file else name
            records.add(file, name, leaf(one), "unloaded" if "_FailedTest" in name else status)
            before[0] = counts(result)

        result.startTest, result.stopTest = started, stopped
        return result

    self._makeResult = made
    try:
        result = RUN(self, test)
    finally:
        os.environ.pop(trial.INSIDE, None)
        del self._makeResult
    for holder, _ in result.errors:
        if type(holder).__name__ == "_ErrorHolder":
            records.add("", holder.id(), "", "unloaded")
    return result


setattr(TextTestRunner, "run", run)
