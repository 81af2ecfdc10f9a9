"""A pytest plugin that records results, selects tests and lifts the coverage floor. PYTEST_DONT_REWRITE"""

import os
import sys
from collections.abc import Iterator
from typing import Any

trial: Any = sys.modules["proofrun_trial"]
OUTERMOST = trial.INSIDE not in os.environ
PLUGINS = os.environ.get("PYTEST_PLUGINS", "")
if OUTERMOST:
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [PLUGINS, __name__]))
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-rpfE", "")


def leaf(node: str) -> str:
    return node.partition("::")[2].partition("[")[0].rpartition("::")[2]


class Recorder:
    def __init__(self, config: Any) -> None:
        self.records, self.root = trial.Records("pytest"), str(config.rootdir)
        self.statuses: dict[str, str] = {}
        self.deselected = False
        self.failed: set[str] = set()

    def add(self, node: str, status: str) -> None:
        file, _, name = node.partition("::")
        self.records.add(f"{self.root}/{file}", name, leaf(node), status)

    def pytest_ignore_collect(self, collection_path: Any) -> "bool | None":
        """Importing the files that will not run is often most of a run."""
        is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
        if is_module and not trial.is_selected(str(collection_path)):
            self.deselected = True
            return True
        return None

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.add(report.nodeid, "skipped" if report.skipped else "unloaded")

    def pytest_collection_modifyitems(self, items: Any) -> None:
        chosen = [item for item in items if trial.is_selected(str(item.fspath), leaf(item.nodeid))]
        self.deselected, items[:] = self.deselected or len(chosen) < len(items), chosen

    def pytest_runtest_setup(self, item: Any) -> None:
        """A canary would fail for each of what may be thousands of parameters, and a failure is slow."""
        if trial.TRIAL["once"] and item.nodeid.partition("[")[0] in self.failed:
            sys.modules["pytest"].skip()

    def pytest_runtest_logreport(self, report: Any) -> None:
        status = self.statuses.get(report.nodeid, "passed")
        if report.failed and report.when == "call" and "[" in report.nodeid:
            self.failed.add(report.nodeid.partition("[")[0])
        if report.failed or status == "failed":
            status = "failed"
        elif (report.skipped or hasattr(report, "wasxfail")) and not hasattr(report, "context"):
            status = "skipped"
        self.statuses[report.nodeid] = status
        if report.when == "teardown":
            self.add(report.nodeid, self.statuses.pop(report.nodeid))

    def pytest_sessionfinish(self, session: Any) -> None:
        for node, status in self.statuses.items():
            if status == "failed":
                self.add(node, status)
        if self.deselected and session.exitstatus == 5:
            session.exitstatus = 0


def pytest_cmdline_main(config: Any) -> "Iterator[None]":
    """A few tests are done before parallel workers would have started."""
    if trial.INSIDE not in os.environ and trial.TRIAL["files"] and hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist = 0, "no"
    yield


# What a decorator of pytest would say, which is still being imported.
setattr(pytest_cmdline_main, "pytest_impl", {"hookwrapper": True})


def pytest_configure(config: Any) -> None:
    if trial.INSIDE in os.environ:
        return
    os.environ["PYTEST_PLUGINS"] = PLUGINS
    if not hasattr(sys.modules["pytest"], "version_tuple"):
        del Recorder.pytest_ignore_collect  # Its parameter came with pytest 7.
    config.pluginmanager.register(Recorder(config))
    # Its own styles parse the source of every frame, which for many failures takes longer than the tests.
    config.option.tbstyle = "native"
    if trial.TRIAL["bail"]:
        config.option.maxfail = 1
    elif trial.TRIAL["files"]:
        config.option.continue_on_collection_errors = True
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage and trial.TRIAL["lift"]:
        coverage.options.cov_fail_under = 0
