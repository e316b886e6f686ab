#!/usr/bin/env python3
"""Time whole sprag processes on generated projects, beside git, an empty process and Backlog.md.

usage: scale.py SPRAG [--items N..] [--backlog PROGRAM] [--rounds N]

Every command runs once a round, so that a slow moment of the machine falls on all of them.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

BACKLOG_UP_TO = 10_000
SYLLABLES = ["ka", "to", "ri", "men", "sol", "va", "dex", "por", "lin", "gra", "mu", "zen", "fi", "bar"]
NODES = ["backlog", "plan", "implement", "close"]


class Prose:
    """Made-up words, as unevenly frequent as real ones."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        self.vocabulary = ["".join(self.random.choices(SYLLABLES, k=3)) for _ in range(4000)]
        weights = [1 / (rank + 1) for rank in range(len(self.vocabulary))]
        self.stream = self.random.choices(self.vocabulary, weights, k=200_000)

    def words(self, count: int) -> str:
        start = self.random.randrange(len(self.stream) - count)
        return " ".join(self.stream[start : start + count])


@dataclass
class Item:
    number: int
    title: str
    body: str
    is_closed: bool
    priority: str
    blockers: list[int]

    def work_file(self) -> str:
        visits = ""
        for node in NODES if self.is_closed else NODES[:1]:
            exited = '"2026-03-05T10:00:00Z"' if self.is_closed else "null"
            visits += f'  - node: {node}\n    entered: "2026-03-04T09:00:00Z"\n    exited: {exited}\n'
        return (
            f"---\ntemplate: work_item\nid: B-{self.number}\ntitle: {self.title}\n"
            f"status: {'complete' if self.is_closed else 'active'}\nowner: null\ncreated: 2026-03-04\n"
            f"closed: {'2026-03-05' if self.is_closed else 'null'}\nmilestone: v{self.number % 9}\n"
            f"priority: {self.priority}\neffort: medium\ncategory: implementation\nlabels: [area{self.number % 20}]\n"
            f"blocked_by: [{', '.join(f'B-{number}' for number in self.blockers)}]\nblocks: []\nrelated: []\n"
            f"current_node: {'close' if self.is_closed else 'backlog'}\nnode_history:\n{visits}"
            f"cycle_docs: {{}}\nmemory_refs: []\n---\n# B-{self.number}: {self.title}\n\n## Context\n\n{self.body}\n"
        )

    def backlog_file(self) -> str:
        return (
            f"---\nid: TASK-{self.number}\ntitle: {self.title}\nstatus: {'Done' if self.is_closed else 'To Do'}\n"
            f"assignee: []\ncreated_date: '2026-03-04'\nlabels: [area{self.number % 20}]\n"
            f"dependencies: [{', '.join(f'TASK-{number}' for number in self.blockers)}]\n"
            f"priority: {self.priority}\n---\n\n## Description\n\n{self.body}\n"
        )


def make_items(count: int, prose: Prose) -> list[Item]:
    pick = prose.random
    return [
        Item(
            number,
            prose.words(5),
            prose.words(120),
            is_closed=number <= count * 0.8,
            priority=pick.choice(["high", "medium", "medium", "low"]),
            blockers=[pick.randrange(max(1, number - 50), number)] if number > 1 and pick.random() < 0.4 else [],
        )
        for number in range(1, count + 1)
    ]


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(root.parent)}
        self.run("git", "init", "-q", "-b", "main")
        for key, value in [("user.name", "bench"), ("user.email", "bench@example.invalid"), ("gc.auto", "0")]:
            self.run("git", "config", key, value)

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def run(self, program: str, *args: str, stdin: bytes = b"") -> float:
        """The milliseconds from spawn to exit."""
        command = [shutil.which(program) or program, *args]
        started = time.perf_counter()
        subprocess.run(command, input=stdin, cwd=self.root, env=self.env, check=True, stdout=subprocess.DEVNULL)
        return 1000 * (time.perf_counter() - started)

    def commit(self) -> None:
        time.sleep(1.1)  # Git reads again whatever is as new as its index.
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "generated")

    def peak_megabytes(self, *command: str) -> float:
        report = self.root.parent / "peak"
        self.run("time", "-f", "%M", "-o", str(report), *command)
        return int(report.read_text()) / 1024


def sprag_project(root: Path, sprag: str, items: list[Item], prose: Prose) -> Repository:
    project = Repository(root)
    project.run(sprag, "init", "--test", "true")
    for item in items:
        project.write(f"docs/work/WORK-B-{item.number}.md", item.work_file())
    for number in range(1, len(items) // 10 + 1):
        header = f"<!-- type: LEARN -->\n<!-- tags: area{number % 200}, {prose.words(1)} -->\n"
        header += f"<!-- created: 2026-03-04 -->\n<!-- links: LEARN-{max(1, number - 1):03} -->\n"
        text = f"# LEARN-{number:03} — {prose.words(6)}\n{header}\n{prose.words(200)}\n"
        project.write(f"project-brain/learnings/LEARN-{number:03}_note.md", text)
    project.commit()
    project.run("git", "checkout", "-qb", "other")
    for item in items[-100:]:
        project.write(f"docs/work/WORK-B-{item.number}.md", item.work_file() + "More.\n")
    project.commit()
    project.run("git", "checkout", "-q", "main")
    return project


def backlog_project(root: Path, items: list[Item]) -> Repository:
    project = Repository(root)
    settings = 'project_name: "bench"\nstatuses: ["To Do", "In Progress", "Done"]\nremote_operations: false\n'
    project.write("backlog/config.yml", settings)
    for item in items:
        project.write(f"backlog/tasks/task-{item.number} - item.md", item.backlog_file())
    project.commit()
    return project


@dataclass
class Timings:
    samples: dict[str, list[float]] = field(default_factory=dict)

    def add(self, name: str, value: float) -> None:
        self.samples.setdefault(name, []).append(value)

    def medians(self) -> dict[str, float]:
        return {name: statistics.median(values) for name, values in self.samples.items()}


def time_round(project: Repository, sprag: str, turn: int, query: str, add: Callable[[str, float], None]) -> None:
    def hook(event: str, tool: str, arguments: dict[str, str]) -> float:
        call = {"session_id": "bench", "cwd": str(project.root), "hook_event_name": event, "tool_name": tool}
        payload = {**call, "tool_input": arguments, "tool_response": {"stdout": f"turn {turn}"}}
        return project.run(sprag, "hook", "claude", stdin=json.dumps(payload).encode())

    add("empty process", project.run("true"))
    add("`git status`", project.run("git", "status"))
    add("`new`", project.run(sprag, "new", "Timed", "--id", f"T-{turn}", "--category", "maintenance"))
    add("`next`, with its tree hash", project.run(sprag, "next", f"T-{turn}"))
    edit = {"file_path": "main.py", "old_string": "a", "new_string": "b"}
    add("pre-tool hook", hook("PreToolUse", "Edit", edit))
    add("post-tool hook, edit", hook("PostToolUse", "Edit", edit))
    hook("PreToolUse", "Bash", {"command": "make"})
    add("post-tool hook, shell", hook("PostToolUse", "Bash", {"command": "make"}))
    add("`close`, with its tree hash", project.run(sprag, "close", f"T-{turn}"))
    add("`ready`", project.run(sprag, "ready"))
    add("`list`", project.run(sprag, "list"))
    add("`show`", project.run(sprag, "show", "B-500"))
    add("`brain search`", project.run(sprag, "brain", "search", query))


def time_rare(project: Repository, sprag: str, add: Callable[[str, float], None]) -> None:
    shutil.rmtree(project.root / ".sprag/local")
    add("`ready` with no index", project.run(sprag, "ready"))
    for branch in ["other", "main"]:
        project.run("git", "checkout", "-q", branch)
        add("`ready` after a checkout", project.run(sprag, "ready"))
    project.run(sprag, "brain", "search", "warm")
    add("`audit`", project.run(sprag, "audit"))
    add("`brain status`", project.run(sprag, "brain", "status"))


def time_backlog(project: Repository, backlog: str, query: str, add: Callable[[str, float], None]) -> None:
    add("Backlog.md list", project.run(backlog, "task", "list", "--plain"))
    add("Backlog.md show", project.run(backlog, "task", "view", "500", "--plain"))
    add("Backlog.md new", project.run(backlog, "task", "create", "Timed", "--plain"))
    add("Backlog.md close", project.run(backlog, "task", "edit", "900", "--status", "Done", "--plain"))
    add("Backlog.md search", project.run(backlog, "search", query, "--plain"))


def measure(sprag: str, backlog: str | None, count: int, rounds: int) -> dict[str, float]:
    prose, timings = Prose(), Timings()
    items, query = make_items(count, prose), " ".join(prose.vocabulary[200:203])
    with tempfile.TemporaryDirectory() as folder:
        project = sprag_project(Path(folder, "sprag"), sprag, items, prose)
        rival = backlog_project(Path(folder, "backlog"), items) if backlog and count <= BACKLOG_UP_TO else None
        time.sleep(1.1)
        for turn in range(rounds):
            if turn % 10 == 0:
                time_rare(project, sprag, timings.add)
                time.sleep(1.1)
                project.run("git", "status")
            if turn % 10 == 5 and backlog and rival:
                time_backlog(rival, backlog, query, timings.add)
            time_round(project, sprag, turn, query, timings.add)
        timings.add("peak memory of `list`, in MB", project.peak_megabytes(sprag, "list"))
        shutil.rmtree(project.root / ".sprag/local")
        timings.add("peak memory with no index, in MB", project.peak_megabytes(sprag, "ready"))
    return timings.medians()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprag", type=Path)
    parser.add_argument("--items", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--backlog", help="Backlog.md's program, from the npm package backlog.md")
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    columns = [measure(str(options.sprag.resolve()), options.backlog, count, options.rounds) for count in options.items]
    print("| Median, in ms | " + " | ".join(f"{count:,} items" for count in options.items) + " |")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(
            f"| {name} | " + " | ".join(f"{column[name]:,.1f}" if name in column else "" for column in columns) + " |"
        )


if __name__ == "__main__":
    main()
