"""What a trial or a worktree asks of Python, which imports this module after it has read every .pth file.

An editable install must import from the copy, and not from the original. Both kinds are in place by
now: folders on sys.path, and finders on sys.meta_path.

Each runner's hook is a module beside this one. In a trial, it is loaded when its runner is imported.
"""

import importlib.machinery
import importlib.util
import os
import sys
import time
from typing import Any

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "trial.json"), encoding="utf-8") as source:
    # Importing json would be visible to the tests, and cost every process its time.
    TRIAL: "dict[str, Any]" = eval(source.read(), {"true": True, "false": False})
COPY = str(TRIAL["root"])
# Set by a runner, so that the programs which its tests start are left alone.
INSIDE = "PROOFRUN_IN_TEST"
LINTERS = "autoflake bandit basedpyright black codespell flake8 isort pycodestyle pydocstyle pyflakes pylint \
    pyright vulture yapf".split()
# The module whose import calls for each hook.
HOOKS = {"_pytest": "proofrun_pytest", "unittest.main": "proofrun_unittest"}


def moved(path: str) -> str:
    real = os.path.realpath(path) + os.sep
    for original in TRIAL["originals"]:
        if real.startswith(original + os.sep) and not real.startswith(COPY + os.sep):
            return os.path.normpath(COPY + real[len(original):])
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


class Records:
    """A runner's results, a line of JSON each. It holds a descriptor, which no mock of `open` reaches."""

    def __init__(self, runner: str) -> None:
        from json import dumps

        name = os.path.join(TRIAL["records"], f"{runner}-{time.time_ns()}")
        self.write, self.dumps, self.descriptor = os.write, dumps, os.open(name, os.O_WRONLY | os.O_CREAT)
        os.environ[INSIDE] = "1"

    def add(self, file: str, name: str, leaf: str, status: str) -> None:
        line = self.dumps({"file": file or None, "name": name, "leaf": leaf, "status": status}, ensure_ascii=False)
        self.write(self.descriptor, line.encode(errors="replace") + b"\n")


def is_selected(file: str, leaf: str = "") -> bool:
    if leaf and TRIAL["by_name"] and leaf not in TRIAL["names"]:
        return False
    return not TRIAL["files"] or os.path.relpath(file, COPY) in TRIAL["files"]


class Loader:
    """Finds nothing itself."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        spec = name in HOOKS and importlib.machinery.PathFinder.find_spec(HOOKS.pop(name), [HERE])
        if spec and spec.loader:
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)


def lift() -> None:
    """Ends a linter before it starts, and takes away the floor of a coverage report."""
    words = getattr(sys, "orig_argv", sys.argv)
    program = words[words.index("-m") + 1] if sys.argv[:1] == ["-m"] and "-m" in words else "".join(sys.argv[:1])
    if os.path.basename(program) in LINTERS + ([] if TRIAL["types"] else ["mypy"]) and not os.path.isdir(program):
        os._exit(0)
    if os.path.basename(program) == "coverage" and sys.argv[1:2] in (["report"], ["xml"], ["html"], ["json"]):
        sys.argv.append("--fail-under=0")


def hidden_folders() -> "list[str]":
    """The folders of the original that .pth files name. Python drops those that a sandbox hides."""
    named = []
    for site in [entry for entry in sys.path if entry.endswith("-packages") and os.access(entry, os.R_OK)]:
        for name in sorted(name for name in os.listdir(site) if name.endswith(".pth")):
            with open(os.path.join(site, name), "rb") as lines:
                named += [os.fsdecode(line.strip()) for line in lines if line.startswith(b"/")]
    return [folder for folder in named if moved(folder) != folder and not os.path.exists(folder)]


sys.path[:] = [moved(entry) for entry in sys.path + hidden_folders() if entry != HERE]
# The finder of setuptools looks for its files, and a sandbox hides the original's.
for finder in [module for name, module in sys.modules.items() if name.startswith("__editable___")]:
    mapping = getattr(finder, "MAPPING", {})
    mapping.update({package: moved(folder) for package, folder in mapping.items()})
sys.meta_path[:] = [
    Redirected(finder) if "editable" in getattr(finder, "__module__", "") else finder for finder in sys.meta_path
]
if "records" in TRIAL:
    sys.modules["proofrun_trial"] = sys.modules[__name__]
    sys.meta_path.insert(0, Loader)
    if TRIAL["lift"] and INSIDE not in os.environ:
        lift()

# This module hides any other of its name, so that one is run in turn.
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden and hidden.loader:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
