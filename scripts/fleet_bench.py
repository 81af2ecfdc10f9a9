#!/usr/bin/env python3
"""Measure a fleet on one machine, with stand-in agents that sleep. The figures are in docs/fleet.md.

    scripts/fleet_bench.py BINARY [scale] [landing] [kills]

It needs `temporal` on PATH, and `proofrun-fleet` beside BINARY. Each measurement has a server and an `origin` of its own,
and each worker a clone and a state folder.
"""

import json
import os
import random
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CALL_SECONDS = 10
GOALS_FOR_EACH_WORKER = 6
KILL_EVERY_SECONDS = 20
AGENT = """#!/bin/sh
goal=$(grep -o 'goal_[0-9]*' | head -n 1)
echo "$goal $PROOFRUN_NODE $(date +%s) $WORKER" >> "$CALLS"
sleep "$SLEEP"
[ "$PROOFRUN_NODE" = plan ] && exec echo '{"nodes": [{"id": "work", "prompt": "Add it."}]}'
echo "$goal() { echo 1; }" > "$goal.sh"
printf '%s\\n' 'set -e' ". ./$goal.sh" "[ \\$($goal) = 1 ]" > "tests/test_$goal.sh"
"""
PROJECT = {
    "Makefile": "test:\n\tsh all.sh\n",
    "all.sh": 'set -e\nfor test in tests/test_*.sh; do . "./$test"; done\n',
    "tests/test_first.sh": "[ 1 = 1 ]\n",
}


class Fleet:
    def __init__(self, binary: str, root: Path, call_seconds: int) -> None:
        self.binary, self.root, self.call_seconds = binary, root, call_seconds
        self.workers: dict[str, subprocess.Popen[bytes]] = {}
        self.hired = 0
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = str(probe.getsockname()[1])
        self.flag = ["--fleet", f"127.0.0.1:{self.port}"]
        for name, text in PROJECT.items():
            (root / "desk" / name).parent.mkdir(parents=True, exist_ok=True)
            (root / "desk" / name).write_text(text)
        (root / "agent").write_text(AGENT)
        self.shell("git init -qb main; git add -A; git commit -qm start; git clone -q --bare . ../origin.git;"
                   "git remote add origin ../origin.git")
        self.server = self.start("desk", "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1",
                                 "--port", self.port, "--db-filename", str(root / "temporal.db"))
        self.shell(f"until temporal workflow count --address {self.flag[1]} 2>/dev/null; do sleep 1; done")

    def env(self, machine: str) -> dict[str, str]:
        who = {f"GIT_{role}_{key}": "bench@example.com" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        return {"PATH": os.environ["PATH"], "HOME": f"{self.root}/{machine}.home", "WORKER": machine,
                "CALLS": f"{self.root}/calls", "SLEEP": str(self.call_seconds), **who}

    def shell(self, script: str) -> str:
        return subprocess.check_output(["sh", "-ec", script], cwd=self.root / "desk", env=self.env("desk"), text=True)

    def start(self, machine: str, *argv: str) -> subprocess.Popen[bytes]:
        with (self.root / f"{machine}.out").open("w") as out:
            return subprocess.Popen(argv, cwd=self.root / machine, env=self.env(machine), start_new_session=True,
                                    stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.DEVNULL)

    def hire(self) -> None:
        self.hired += 1
        name = f"worker{self.hired}"
        self.shell(f"git clone -q ../origin.git ../{name}")
        how = ["--no-sandbox", "--require", "noticed", "--verify-cmd", "sh all.sh", "--agent-cmd", f"sh {self.root}/agent"]
        assert self.start(name, self.binary, "setup", *how).wait() == 0
        self.workers[name] = self.start(name, self.binary, "worker", "--jobs", "1", *self.flag)

    def kill(self, name: str) -> None:
        """The worker, its legs and its disk, as when a machine is lost."""
        worker = self.workers.pop(name)
        legs = subprocess.run(["pgrep", "-P", str(worker.pid)], capture_output=True, text=True, check=False).stdout
        worker.kill()
        worker.wait()
        subprocess.run(["kill", f"-{signal.SIGKILL}", *legs.split()], capture_output=True, check=False)
        for folder in (name, f"{name}.home"):
            shutil.rmtree(self.root / folder, ignore_errors=True)

    def batch(self, goals: int, *flags: str) -> subprocess.Popen[bytes]:
        (self.root / "backlog.md").write_text("".join(f"- Add goal_{number}\n" for number in range(goals)))
        return self.start("desk", self.binary, "batch", "../backlog.md", "--json", *flags, *self.flag)

    def timed(self, goals: int, *flags: str) -> float:
        began = time.monotonic()
        assert self.batch(goals, *flags).wait() == 0
        return time.monotonic() - began

    def landed(self) -> Counter[str]:
        """How often each goal is on the branch. Every commit there must pass."""
        self.shell("git pull -q origin main; for commit in $(git rev-list main); do git checkout -q $commit; sh all.sh; done")
        return Counter(self.shell("git checkout -q main; git log --format=%s --grep=^Proofrun-Run:").splitlines())


@contextmanager
def fleet_of(binary: str, workers: int, call_seconds: int = CALL_SECONDS) -> Iterator[Fleet]:
    with tempfile.TemporaryDirectory() as folder:
        fleet = Fleet(binary, Path(folder).resolve(), call_seconds)
        try:
            for _ in range(workers):
                fleet.hire()
            yield fleet
        finally:
            for name in list(fleet.workers):
                fleet.kill(name)
            fleet.server.kill()
            fleet.server.wait()


def scale(binary: str) -> None:
    rates: list[float] = []
    for workers in (1, 2, 4, 8):
        goals = workers * GOALS_FOR_EACH_WORKER
        with fleet_of(binary, workers) as fleet:
            seconds = fleet.timed(goals, "--land")
            assert len(fleet.landed()) == goals
        rates.append(goals / seconds * 3600)
        print(f"{workers} workers: {goals} goals in {seconds:.0f} s, {rates[-1]:.0f} an hour, {rates[-1] / rates[0]:.2f} times one")


def landing(binary: str) -> None:
    goals = 40
    with fleet_of(binary, 4, call_seconds=0) as fleet:
        fleet.timed(goals)
        seconds = fleet.timed(goals, "--land")
        listed = json.loads(fleet.shell(f"temporal workflow list --address {fleet.flag[1]} --output json"))
        ids = [it["execution"]["workflowId"] for it in listed if it["type"]["name"] == "goal"]
        described = [json.loads(fleet.shell(f"temporal workflow describe --address {fleet.flag[1]} -w {it} --output json")) for it in ids]
        events, size = (statistics.median(int(it["workflowExecutionInfo"][key]) for it in described)
                        for key in ("historyLength", "historySizeBytes"))
        saves = len(fleet.shell("git -C ../origin.git log --all --format=%h --grep=^Proofrun-Leg:").split())
    print(f"{goals} landings in {seconds:.0f} s, {seconds / goals:.2f} s each; "
          f"a goal has {events:.0f} events of history in {size / 1024:.0f} KiB, and {saves / goals:.1f} saves")


def kills(binary: str) -> None:
    goals, dice = 100, random.Random(1)
    killed_at: dict[str, float] = {}
    with fleet_of(binary, 8) as fleet:
        began, batch = time.monotonic(), fleet.batch(goals, "--land")
        while batch.poll() is None:
            time.sleep(0.1)
            if time.monotonic() - began >= KILL_EVERY_SECONDS * (len(killed_at) + 1):
                victim = dice.choice(sorted(fleet.workers))
                killed_at[victim] = time.time()
                fleet.kill(victim)
                fleet.hire()
        seconds, landed = time.monotonic() - began, fleet.landed()
        last: dict[tuple[str, str], str] = {}
        delays = []
        for goal, node, when, worker in map(str.split, (fleet.root / "calls").read_text().splitlines()):
            if (goal, node) in last:
                delays.append(int(when) - killed_at[last[goal, node]])
            last[goal, node] = worker
    print(f"exit {batch.returncode} after {seconds:.0f} s and {len(killed_at)} kills: {goals - len(landed)} of {goals} goals lost, "
          f"{sum(landed.values()) - len(landed)} landed twice, {len(delays)} calls repeated beside {len(last)}, "
          f"each {min(delays):.0f} to {max(delays):.0f} s after its kill")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for measurement in (scale, landing, kills):
        if measurement.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            measurement(str(Path(sys.argv[1]).resolve()))
