"""What proofrun's controls ask of Python. PYTEST_DONT_REWRITE

An editable install must import from the scratch copy, and not from the original.

Python imports this module after it has read every .pth file, so both kinds of editable install are
in place by now: folders on sys.path, and finders on sys.meta_path.

In a canary run this is also a pytest plugin, which runs the files with canaries first and stops
after them if something has failed. A run in which nothing fails is never cut short.
"""

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

ORIGINAL, COPY = "", ""


def moved(path: str) -> str:
    real = os.path.realpath(path) + os.sep
    if real.startswith(ORIGINAL + os.sep) and not real.startswith(COPY + os.sep):
        return os.path.normpath(COPY + real[len(ORIGINAL):])
    return path


class Redirected:
    def __init__(self, finder: Any) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = self.finder.find_spec(name, path, target)
        if not (spec and spec.has_location and moved(spec.origin) != spec.origin):
            return spec
        if os.path.exists(moved(spec.origin)):
            return importlib.util.spec_from_file_location(name, moved(spec.origin))
        return None


CANARIES = {os.path.join(COPY, path) for path in os.environ.get("PROOFRUN_CANARIES", "").splitlines()}
PLUGINS = os.environ.get("PYTEST_PLUGINS", "")
if CANARIES and any(os.path.basename(word) == "pytest" for word in getattr(sys, "orig_argv", ())):
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [PLUGINS, __name__]))


def has_canary(item: Any) -> bool:
    return str(getattr(item, "path", "")) in CANARIES


def pytest_configure(config: Any) -> None:
    os.environ["PYTEST_PLUGINS"] = PLUGINS
    config.option.tbstyle = "no"


def pytest_collection_modifyitems(items: Any) -> None:
    items.sort(key=has_canary, reverse=True)


def pytest_runtest_setup(item: Any) -> None:
    if item.session.testsfailed and not has_canary(item):
        item.session.shouldfail = "stopped after the canaries"
        sys.modules["pytest"].skip(item.session.shouldfail)


HERE = os.path.dirname(__file__)
sys.path[:] = [moved(entry) for entry in sys.path if entry != HERE]
sys.meta_path[:] = [
    Redirected(finder) if "editable" in getattr(finder, "__module__", "") else finder for finder in sys.meta_path
]

# This module hides any other of its name, so that one is run in turn.
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden and hidden.loader:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
