#!/usr/bin/env python3
"""Replay a project's history through the gates, and count the honest commits that they refuse.

Each commit that changes tests and code together becomes a feature: its tests go in, then the rest,
and it is closed. If its tests pass without its code, the plan drops the failing run, as a person
would allow for a refactoring. A refused commit is left out only if the project's own test command
fails at that commit, and the refusal is of a failing test.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

MEMORY_BYTES = 8 << 30
PROSE = "The tests of this commit show the change in behaviour, and they fail until its code is in place. " * 2


def cap_memory() -> None:
    """An old bug may loop. Node reserves far more address space than it uses, so the cap is on data."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))


class Replay:
    def __init__(self, root: Path, options: argparse.Namespace) -> None:
        self.root, self.options = root, options
        self.env = {name: os.environ[name] for name in ["PATH", "HOME"]}
        for role in ["AUTHOR", "COMMITTER"]:
            self.env |= {f"GIT_{role}_NAME": "bench", f"GIT_{role}_EMAIL": "bench@example.org"}

    def run(self, *command: str, is_agent: bool = False) -> subprocess.CompletedProcess[str]:
        env = self.env | ({"AI_AGENT": "bench"} if is_agent else {})
        return subprocess.run(
            command, cwd=self.root, env=env, capture_output=True, text=True, check=False, preexec_fn=cap_memory
        )

    def git(self, *args: str) -> str:
        done = self.run("git", *args)
        done.check_returncode()
        return done.stdout

    def sprag(self, *args: str, is_agent: bool = True) -> str:
        """What the command refused, or nothing."""
        answer = json.loads(self.run(self.options.sprag, "--json", *args, is_agent=is_agent).stdout)
        return "" if answer["success"] else str(answer["error"]["message"])

    def changed(self, commit: str) -> tuple[list[str], list[str]]:
        """The commit's test files, and its other files."""
        paths = self.git("diff", "--name-only", "--no-renames", "-z", f"{commit}~", commit).split("\0")[:-1]
        tests = [path for path in paths if re.search(self.options.tests, path)]
        return tests, [path for path in paths if path not in tests]

    def commits(self) -> list[str]:
        found: list[str] = []
        for commit in self.git("rev-list", "--no-merges", "--min-parents=1", self.options.tip).split():
            tests, others = self.changed(commit)
            if tests and any(re.search(self.options.code, path) for path in others):
                found.append(commit)
            if len(found) == self.options.commits:
                break
        return found

    def fill(self, pattern: str, *, front: str = "") -> None:
        document = next(self.root.glob(pattern))
        text = re.sub(r"(?m)^## (Tests First|Detailed Design|Demo)$", rf"\g<0>\n\n{PROSE}", document.read_text())
        text = re.sub(r"(?m)^## Ground Truth.*$", r"\g<0>\n\n- [x] the tests pass", text)
        document.write_text(text.replace("---\n", f"---\n{front}", 1))

    def put_in(self, commit: str, paths: list[str]) -> None:
        self.git("restore", "--source", commit, "--staged", "--worktree", "--", *paths)

    def begin(self, commit: str) -> None:
        self.git("checkout", "-qf", "-B", "replay", f"{commit}~")
        self.git("clean", "-qffdx", *[f"--exclude={kept}" for kept in self.options.keep])
        if self.options.prepare:
            self.run("sh", "-c", self.options.prepare)
        self.sprag("init", "--test", self.options.test, is_agent=False)
        for setting in ["timeout", "detach_after"]:
            self.sprag("config", setting, self.options.timeout, is_agent=False)
        self.git("add", "-A")
        self.git("commit", "-qm", "Adopt sprag")

    def deliver(self, commit: str) -> tuple[str, str]:
        """How the commit fared, and the refusal if there was one."""
        tests, others = self.changed(commit)
        self.begin(commit)
        self.sprag("new", "Replayed", "--id", "W-1", "--start")
        self.fill("docs/plans/PLAN-W-1*")
        self.sprag("approve", "W-1", is_agent=False)
        self.sprag("next")
        self.put_in(commit, tests)
        refusal, outcome = self.sprag("next"), "closed"
        if "show nothing yet" in refusal or "no test was added or changed" in refusal:
            self.fill("docs/plans/PLAN-W-1*", front="tests_first: false\n")
            self.sprag("approve", "W-1", is_agent=False)
            refusal, outcome = self.sprag("next"), "closed with no failing run"
        self.put_in(commit, others)
        self.fill("docs/work/WORK-W-1*")
        refusal = refusal or self.sprag("close", "--done", "--learned", "It was replayed from history.")
        if not refusal:
            return outcome, ""
        is_red = (
            "` fails" in refusal
            and self.run("timeout", self.options.timeout, "sh", "-c", self.options.test).returncode != 0
        )
        return "left out, as its own suite fails" if is_red else "refused", refusal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprag", type=os.path.abspath)
    parser.add_argument("repository", help="a clone of the project, which is only read")
    parser.add_argument("--test", required=True, help="its test command")
    parser.add_argument("--code", required=True, help="a regular expression for the paths of its code")
    parser.add_argument("--tests", default="^tests/", help="the same for its tests")
    parser.add_argument("--prepare", help="a command to run in each checkout, such as an install")
    parser.add_argument("--keep", action="append", default=[], help="an ignored folder to keep between commits")
    parser.add_argument("--tip", default="origin/HEAD", help="the latest commit to look at")
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--timeout", default="3m")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        replay = Replay(Path(folder), options)
        replay.git("clone", "-q", os.path.abspath(options.repository), ".")
        outcomes: Counter[str] = Counter()
        for commit in replay.commits():
            outcome, refusal = replay.deliver(commit)
            outcomes[outcome] += 1
            print(f"{commit[:10]} {outcome}\n{refusal}".strip(), flush=True)
    for outcome, count in outcomes.most_common():
        print(f"{count:4} {outcome}")


if __name__ == "__main__":
    main()
