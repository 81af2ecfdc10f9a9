"""A pytest plugin that records results, selects tests and lifts the coverage floor. PYTEST_DONT_REWRITE"""

import os
import sys
from typing import Any

trial: Any = sys.modules["proofrun_trial"]
OUTERMOST = trial.INSIDE not in os.environ
PLUGINS = os.environ.get("PYTEST_PLUGINS", "")
if OUTERMOST:
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [PLUGINS, __name__]))
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-rpfE", "")


class Recorder:
    def __init__(self, config: Any) -> None:
        self.records, self.root = trial.Records("pytest"), str(config.rootdir)
        self.statuses: dict[str, str] = {}
        self.deselected = False

    def add(self, node: str, status: str) -> None:
        file, _, name = node.partition("::")
        leaf = name.partition("[")[0].rpartition("::")[2]
        self.records.add(f"{self.root}/{file}", name, leaf, status)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.add(report.nodeid, "skipped" if report.skipped else "unloaded")

    def pytest_collection_modifyitems(self, items: Any) -> None:
        chosen = [item for item in items if trial.is_selected(str(item.fspath))]
        self.deselected, items[:] = len(chosen) < len(items), chosen

    def pytest_runtest_logreport(self, report: Any) -> None:
        status = self.statuses.get(report.nodeid, "passed")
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


def pytest_configure(config: Any) -> None:
    if trial.INSIDE in os.environ:
        return
    os.environ["PYTEST_PLUGINS"] = PLUGINS
    config.pluginmanager.register(Recorder(config))
    if trial.TRIAL["bail"]:
        config.option.maxfail = 1
    elif trial.TRIAL["files"]:
        config.option.continue_on_collection_errors = True
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage and trial.TRIAL["lift"]:
        coverage.options.cov_fail_under = 0
