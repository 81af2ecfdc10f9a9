#!/usr/bin/env python3
"""Measures proofrun beside a floor in the same run: bench.py BINARY [NAME ...].

Use a release build on a quiet machine. It needs cc, make, git and GNU time, and `controls` Node, Go and Cargo.
"""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

RESULT = '{"type":"result","is_error":false,"result":"done"}'
NO_OP_AGENT = f"""
#include <stdio.h>
int main(void) {{ while (getchar() != EOF) {{}} puts({json.dumps(RESULT)}); }}
"""
CHECK = ["check", "--base", "HEAD~1", "--accept-no-build-evidence"]


@dataclass
class Cost:
    wall: float
    cpu: float
    mib: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} CPU s, {self.mib:.0f} MiB"


class Bench:
    """A scratch repository with a cleared environment, in which `claude` is only ever a stand-in."""

    def __init__(self, binary: str, root: Path) -> None:
        self.binary, self.root, self.repo = binary, root, root / "repo"
        for name in ("repo", "bin"):
            (root / name).mkdir()
        self.env = {"PATH": f"{root}/bin:{os.environ['PATH']}", "HOME": str(root), "PROOFRUN_HOME": f"{root}/state"}
        self.agent(f"echo '{RESULT}'")

    def agent(self, body: str) -> None:
        script = self.root / "bin" / "claude"
        script.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exit\n{body}\n')
        script.chmod(0o755)

    def write(self, name: str, text: str) -> None:
        (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
        (self.repo / name).write_text(text)

    def commit(self) -> None:
        git = ["git", "-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0"]
        for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "step"]):
            subprocess.run(git + args, cwd=self.repo, env=self.env, check=True)

    def cost(self, *command: str, runs: int = 3) -> Cost:
        """Medians, over the command and the children that it waited for."""
        samples = []
        for _ in range(runs):
            started = time.monotonic()
            timed = ["time", "-o", f"{self.root}/time", "-f", "%U %S %M", *command]
            quiet = subprocess.DEVNULL
            subprocess.run(timed, cwd=self.repo, env=self.env, check=True, stdin=quiet, stdout=quiet, stderr=quiet)
            user, system, kib = map(float, (self.root / "time").read_text().split())
            samples.append((time.monotonic() - started, user + system, kib / 1024))
        return Cost(*map(statistics.median, zip(*samples, strict=True)))


def chain(bench: Bench) -> None:
    compiler = ["cc", "-O2", "-xc", "-", "-o", f"{bench.root}/bin/claude"]
    subprocess.run(compiler, input=NO_OP_AGENT, text=True, check=True)
    for count in (1000, 10_000):
        steps = [(f"n{n}", f"n{n - 1}" if n else "") for n in range(count)]
        nodes = "".join(f"  - {{id: {step}, prompt: go, depends_on: [{before}]}}\n" for step, before in steps)
        rules = "".join(f"{step}: {before}\n\t@claude\n" for step, before in steps)
        bench.write("g.yaml", f"nodes:\n{nodes}")
        bench.write("Makefile", f"all: {steps[-1][0]}\n{rules}")
        print(f"{count} nodes: {bench.cost(bench.binary, 'run', 'g.yaml')}; make: {bench.cost('make', '-s')}")


def output(bench: Bench) -> None:
    event = '{"type":"user","message":{"content":"a tool result"}}'
    for name, agent, verify in (
        ("500 MB of events", f"yes '{event}' | head -n 9300000", "true"),
        ("one line of 500 MB", "head -c 500000000 /dev/zero | tr '\\0' x; echo", "true"),
        ("500 MB from a verify command", "true", "yes | head -c 500000000; true"),
    ):
        bench.agent(f"{agent}\necho '{RESULT}'")
        node = {"id": "a", "prompt": "go", "success_check": {"verify": {"command": verify}}}
        bench.write("g.yaml", json.dumps({"nodes": [node]}))
        print(f"{name}: {bench.cost(bench.binary, 'run', 'g.yaml', runs=1)}")
        shutil.rmtree(bench.root / "state")


def tools(bench: Bench) -> None:
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    for count in (10_000, 100_000):
        for first in (1, 0):
            tool = {"description": "Reads one.", "annotations": {"readOnlyHint": True}, "inputSchema": schema}
            bench.write("tools.json", json.dumps([{"name": f"get_{n}", **tool} for n in range(first, count)], indent=2))
            bench.commit()
        print(f"{count} tools: {bench.cost(bench.binary, *CHECK)}")


def repository(bench: Bench) -> None:
    for n in range(100_000):
        bench.write(f"d{n // 100}/f{n}.py", f"def f():\n    return {n}\n")
    bench.commit()
    bench.write("d5/f500.py", "def f():\n    return 0\n")
    time.sleep(1)  # Git reads again every file that is as new as its index.
    bench.commit()
    print(f"100,000 files: {bench.cost(bench.binary, *CHECK, runs=5)}; git status: {bench.cost('git', 'status', runs=5)}")


def runs(bench: Bench) -> None:
    bench.write("g.yaml", "nodes: [{id: a, prompt: go}]")
    bench.cost(bench.binary, "run", "g.yaml", runs=1)
    (first,) = (bench.root / "state" / "runs").iterdir()
    for n in range(9999):
        shutil.copytree(first, f"{first}{n}", ignore=shutil.ignore_patterns("attempts"))
    print(f"10,000 runs: {bench.cost(bench.binary, 'runs')}; --json: {bench.cost(bench.binary, 'runs', '--json')}")


AGENT = """[ "$PROOFRUN_NODE" = plan ] && { echo '{"nodes": [{"id": "work", "prompt": "go"}]}'; exit; }
n=$(grep -o 'goal-[0-9]*' | head -n 1 | cut -c6-)
echo "g$n() { echo 2; }" >> f$n.sh
echo "[ \\$(g$n) = 2 ]" >> tests/test_$n.sh"""


def backlog(outer: Bench) -> None:
    """In a project of 50 shell files, each goal adds a function to one. The branch then moves, so that every
    goal is checked twice however many there are."""
    how = ["--verify-cmd", "make test", "--agent-cmd", AGENT]
    samples: dict[int, list[Cost]] = {5: [], 50: []}
    for count in [5, 50, 5] * 3 + [5]:
        bench = Bench(outer.binary, Path(tempfile.mkdtemp(dir=outer.root)))
        bench.write("Makefile", "test:\n\t@set -e; for test in tests/*.sh; do . ./$$test; done\n")
        for n in range(50):
            bench.write(f"f{n}.sh", f"f{n}() {{ true; }}\n")
            bench.write(f"tests/test_{n}.sh", f". ./f{n}.sh\nf{n}\n")
        bench.write("backlog.md", "".join(f"- goal-{n}\n" for n in range(count)))
        bench.commit()
        work = bench.cost(bench.binary, "batch", "backlog.md", *how, runs=1)
        bench.write("README.md", "moved\n")
        bench.commit()
        land = bench.cost(bench.binary, "land", "--all", *how, runs=1)
        each = Cost((work.wall + land.wall) / count, (work.cpu + land.cpu) / count, max(work.mib, land.mib))
        samples[count].append(each)
    for count, costs in samples.items():
        print(f"{count} goals, each worked and landed: {sorted(costs, key=lambda it: it.cpu)[len(costs) // 2]}")


# A command, then the path and text of a function and of its test. In them @ is the function's number,
# and BURN the milliseconds for which the test keeps a core busy.
PROJECTS = {
    "Python": (
        "python3 -m unittest",
        ("f@.py", "def f@(a):\n    if a < 10:\n        return a + 1\n    return a * 2\n"),
        (
            "test_f@.py",
            "import time, unittest\nfrom f@ import f@\nclass T(unittest.TestCase):\n    def test_f@(self):\n"
            "        end = time.time() + BURN / 1000\n        while time.time() < end: pass\n"
            "        self.assertEqual([f@(9), f@(10)], [10, 20])\n",
        ),
    ),
    "JavaScript": (
        "node --test",
        ("f@.js", "exports.f@ = (a) => {\n  if (a < 10) return a + 1;\n  return a * 2;\n};\n"),
        (
            "f@.test.js",
            "const assert = require('assert');\nconst test = require('node:test');\ntest('f@', () => {\n"
            "  for (const end = Date.now() + BURN; Date.now() < end; );\n"
            "  assert.deepEqual([9, 10].map(require('./f@').f@), [10, 20]);\n});\n",
        ),
    ),
    "Go": (
        "go test -count=1 ./...",
        ("f@.go", "package a\n\nfunc f@(a int) int {\n\tif a < 10 {\n\t\treturn a + 1\n\t}\n\treturn a * 2\n}\n"),
        (
            "f@_test.go",
            'package a\n\nimport (\n\t"testing"\n\t"time"\n)\n\nfunc Test@(t *testing.T) {\n'
            "\tfor start := time.Now(); time.Since(start) < BURN*time.Millisecond; {\n\t}\n"
            "\tif f@(9) != 10 || f@(10) != 20 {\n\t\tt.Fail()\n\t}\n}\n",
        ),
    ),
    "Rust": (
        "cargo test --offline --lib",
        ("src/f@/mod.rs", "#[cfg(test)]\nmod tests;\npub fn f@(a: u8) -> u8 {\n    if a < 10 { a + 1 } else { a * 2 }\n}\n"),
        (
            "src/f@/tests.rs",
            "#[test]\nfn f@() {\n    let start = std::time::Instant::now();\n"
            "    while start.elapsed().as_millis() < BURN {}\n"
            "    assert_eq!([super::f@(9), super::f@(10)], [10, 20]);\n}\n",
        ),
    ),
}


def controls(outer: Bench) -> None:
    """A whole check over one verify run, for a change that adds a function and its test to 40 others."""
    home = Path.home()
    caches = {"RUSTUP_HOME": home / ".rustup", "PYENV_ROOT": home / ".pyenv", "GOCACHE": outer.root / "go"}
    for (language, (command, *files)), burn in itertools.product(PROJECTS.items(), (25, 500)):
        bench = Bench(outer.binary, Path(tempfile.mkdtemp(dir=outer.root)))
        bench.env |= {name: os.environ.get(name, str(folder)) for name, folder in caches.items()}
        bench.write(".gitignore", "__pycache__\ntarget\nCargo.lock\n")
        bench.write("go.mod", "module a\n")
        bench.write("Cargo.toml", '[package]\nname = "a"\nedition = "2021"\n')
        for number in range(42):
            for path, text in files:
                bench.write(path.replace("@", f"{number}"), text.replace("@", f"{number}").replace("BURN", f"{burn}"))
            if language == "Rust":
                bench.write("src/lib.rs", "".join(f"pub mod f{n};\n" for n in range(number + 1)))
            if number >= 39:
                bench.commit()
            if number == 39:  # so that no figure holds the first build of a standard library
                bench.cost("sh", "-c", command, runs=1)
            if number >= 40:
                alone = bench.cost("sh", "-c", command, runs=1).cpu
                check = bench.cost(bench.binary, "check", "--base", "HEAD~1", "--verify-cmd", command, runs=1).cpu
                print(f"{language}, {'first' if number == 40 else 'next'} check: {check / alone:.1f} runs of {alone:.1f} CPU s")


BENCHMARKS: list[Callable[[Bench], None]] = [controls, chain, output, tools, repository, runs, backlog]

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as folder:
                benchmark(Bench(str(Path(sys.argv[1]).resolve()), Path(folder)))
