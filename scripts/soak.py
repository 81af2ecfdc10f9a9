#!/usr/bin/env python3
"""Kill runs, fill their disk and edit their files, and count what the person loses.

    unshare -Urm scripts/soak.py BINARY [RUNS] [SEED]

Each run has a small disk of its own. The seed fixes its faults and their delays, and the machine decides which
step each meets. The agent destroys only what the person wrote before the run: no tool can keep bytes that one
program writes and another overwrites between two snapshots.
"""

import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

COMMITTED = {
    ".gitignore": ".env\n", ".gitattributes": "private.md filter=strip\n", "private.md": "a\nprivate\n",
    "one.sh": "one() { echo 0; }\n", "test.sh": 'set -e\n. ./one.sh\n[ "$(one)" = 1 ]\n',
    "long.md": "line\n" * 40_000, "notes.md": "notes\n", "shared.md": "shared\n", "draft.md": "draft\n",
}
UNCOMMITTED = {".env": "MODE=mine\n", "diary.md": "never added\n", "draft.md": "draft\nnot committed\n"}
FIX = "echo 'one() { echo 1; }' > one.sh; echo agent >> shared.md; echo short > long.md; mkdir -p a/b; seq 9999 > a/b/c.md"
RUIN = ["rm -f diary.md", "mv .env settings.md", "echo gone > draft.md", "echo gone > private.md", "echo > .gitignore"]
REPLY = """echo '{"nodes": [{"id": "code", "prompt": "Fix it."}]}'
echo 'PROOFRUN_RESULT: {"status": "success", "verdict": "pass"}'"""
FLAGS = ["--verify-cmd", "sh test.sh", "--runtime", "command"]


class Trial:
    def __init__(self, binary: str, disk: Path, dice: random.Random, tally: Counter[str]) -> None:
        self.binary, self.disk, self.repo, self.dice, self.tally = binary, disk, disk / "repo", dice, tally
        self.written: list[tuple[str, str]] = []
        ruin = "; ".join(dice.sample(RUIN, dice.randrange(3)))
        self.env = {"PATH": os.environ["PATH"], "HOME": str(disk), "PROOFRUN_HOME": f"{disk}/state"}
        self.env["PROOFRUN_AGENT_CMD"] = f'if [ "$PROOFRUN_NODE" = code ]; then {FIX}; {ruin}\nfi\n{REPLY}'
        self.repo.mkdir()
        self.write(COMMITTED)
        self.shell("git init -qb main; git config user.name p; git config user.email p@example.com;"
                   "git config filter.strip.clean 'sed /^private/d'; git add -A; git commit -qm start")

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.repo / name).write_text(text)

    def shell(self, script: str) -> str:
        return subprocess.check_output(["sh", "-ec", script], cwd=self.repo, env=self.env, text=True)

    def start(self, *args: str) -> subprocess.Popen[str]:
        return subprocess.Popen([self.binary, *args, "--json"], cwd=self.repo, env=self.env, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def calm(self, *args: str) -> tuple[int, str]:
        child = self.start(*args)
        said = child.communicate(timeout=120)[0]
        return child.returncode, said

    def edit(self, name: str) -> None:
        line = f"the person's line {len(self.written)}.\n"
        with contextlib.suppress(OSError):
            with (self.repo / name).open("a") as file:
                file.write(line)
            self.written.append((name, line))

    def fill(self, spare: int) -> None:
        room = os.statvfs(self.disk)
        with contextlib.suppress(OSError), (self.disk / "filler").open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, max(1, room.f_bavail - spare) * room.f_bsize)

    def stormy(self, seconds: float, *args: str) -> None:
        """Runs a command that takes about `seconds`, with some of the three faults."""
        child, dice = self.start(*args), self.dice
        fault, delay = dice.choice(["kill", "power cut", "full disk", "none"]), dice.uniform(0, seconds)
        names = dice.choices(["notes.md", "ideas.md", "shared.md"], [4, 4, 1], k=dice.randrange(3))
        timers = [threading.Timer(dice.uniform(0, seconds), self.edit, [name]) for name in names]
        spare = dice.randrange(60)
        for timer in timers:
            timer.start()
        time.sleep(delay)
        if child.poll() is None and fault != "none":
            self.tally[fault] += 1
            if fault == "full disk":
                self.fill(spare)
            else:
                for pid in descendants(child.pid) if fault == "power cut" else [child.pid]:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
        child.communicate(timeout=120)
        for timer in timers:
            timer.join()
        # git asks a person to remove the locks that a power cut leaves.
        time.sleep(0.05)
        for file in [self.disk / "filler", *(self.repo / ".git").glob("[iH]*.lock"), *self.repo.glob(".git/refs/**/*.lock")]:
            file.unlink(missing_ok=True)

    def undo(self) -> list[str]:
        """An in-place run, taken back. Gives the files that are not as they were."""
        self.write(UNCOMMITTED)
        self.stormy(pace["auto"], "auto", "fix", *FLAGS)
        if self.calm("resume", "last", *FLAGS)[0] != 64:
            self.stormy(pace["undo"], "undo", "last")
            code, said = self.calm("undo", "last")
            if code == 64 and " holds " in said:  # as it asks, move what it names out of the way
                self.tally["undo refused at first"] += 1
                for name in json.loads(said)["error"].split(" holds ")[0].split(", "):
                    (self.disk / "aside" / name).parent.mkdir(parents=True, exist_ok=True)
                    (self.repo / name).rename(self.disk / "aside" / name)
                code, said = self.calm("undo", "last")
            if code:
                return [f"undo exits {code}: {said}"]
        return [name for name, text in (COMMITTED | UNCOMMITTED).items() if self.without_edits(name) != text]

    def merge(self) -> list[str]:
        """A run that ships. Gives what shows that it was merged in part."""
        self.calm("start", "fix", "--mode", "auto", "--ship", "merge", *FLAGS)
        self.write({"diary.md": UNCOMMITTED["diary.md"]})
        self.stormy(pace["merge"], "resume", "last", "--approve", "ship", *FLAGS)
        self.calm("resume", "last", "--retry-failed", *FLAGS)
        self.calm("resume", "last", "--approve", "ship", *FLAGS)
        is_merged = self.shell("git rev-list --count main") == "2\n"
        self.tally["merged" if is_merged else "not merged"] += 1
        odd = {line[3:] for line in self.shell("git status --porcelain").splitlines() if line[0] not in " ?"}
        odd |= {line[3:] for line in self.shell("git status --porcelain").splitlines()} - {"notes.md", "ideas.md", "shared.md", "diary.md"}
        return [*odd, *["diary.md"] * (self.without_edits("diary.md") != UNCOMMITTED["diary.md"])]

    def without_edits(self, name: str) -> str | None:
        if not (self.repo / name).exists():
            return None
        return "".join(line for line in (self.repo / name).read_text().splitlines(True) if "person's line" not in line)

    def lost(self) -> list[str]:
        lost = [str(file) for file in self.repo.rglob(".proofrun-*")]
        for name, line in self.written:
            places = {"in place": [self.repo / name, self.disk / "aside" / name],
                      "kept by undo": list(self.disk.glob(f"state/runs/*/undone/*/{name}"))}
            found = (it for it, files in places.items() if any(file.exists() and line in file.read_text() for file in files))
            where = next(found, "lost")
            self.tally[f"edits {where}"] += 1
            lost += [f"{name}: {line}"] * (where == "lost")
        return lost


def descendants(pid: int) -> list[int]:
    children = []
    with contextlib.suppress(OSError):
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            children += file.read_text().split()
    return [pid, *(below for child in children for below in descendants(int(child)))]


pace: dict[str, float] = {}


def measure(trial: Trial) -> None:
    """Times each command once without a fault, so that faults fall all over it."""
    trial.env["PROOFRUN_AGENT_CMD"] = f'if [ "$PROOFRUN_NODE" = code ]; then {FIX}; fi\n{REPLY}'
    for name, args in [("auto", ["auto", "fix", *FLAGS]), ("undo", ["undo", "last"]),
                       ("start", ["start", "fix", "--mode", "auto", "--ship", "merge", *FLAGS]),
                       ("merge", ["resume", "last", "--approve", "ship", *FLAGS])]:
        started = time.monotonic()
        code, said = trial.calm(*args)
        pace[name] = time.monotonic() - started
        assert code == (2 if name == "start" else 0), said


def main(binary: str, runs: str = "200", seed: str = "1") -> None:
    tally: Counter[str] = Counter()
    for number in range(-1, int(runs)):
        with tempfile.TemporaryDirectory() as disk:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "soak", disk], check=True)
            try:
                trial = Trial(str(Path(binary).resolve()), Path(disk), random.Random(f"{seed} {number}"), tally)
                if number < 0:
                    measure(trial)
                elif faults := (trial.undo() if number % 3 else trial.merge()) + trial.lost():
                    tally["runs at fault"] += 1
                    print(f"run {number}: {faults}", flush=True)
            finally:
                subprocess.run(["umount", "--lazy", disk], check=True)
    print(f"{runs} runs: {dict(sorted(tally.items()))}")
    sys.exit(tally["runs at fault"] > 0)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
