#!/usr/bin/env python3
"""Time whole sprag processes on generated projects, beside git, an empty process and Backlog.md.

Every command runs once a round at every size, so that a slow spell of the machine falls on all of them.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from projects import Prose, Repository, Run, backlog_project, make_items, source_project, sprag_project

BACKLOG_UP_TO = 10_000
# The slow commands run once in this many rounds.
RARE = 8
EMPTY, GIT = "empty process", "`git status`"
AFTER_NEW = ["`new`", "`list`", "`ready`", "`ready --limit 20`"]
# At 10,000 items each of these should take at most so many times as long as its yardstick.
GOALS = [
    *[(name, GIT, 1.5) for name in ["`new`", "`list`", "`ready`"]],
    *[(f"{name}, straight after a `new`", GIT, 1.5) for name in AFTER_NEW],
    ("`show`", EMPTY, 5.0),
    ("pre-tool hook", EMPTY, 5.0),
    ("pre-tool hook, denying with no item", EMPTY, 5.0),
    ("pre-tool hook, denying out of phase", EMPTY, 5.0),
    ("post-tool hook, edit", EMPTY, 8.0),
    ("post-tool hook, read", EMPTY, 8.0),
    ("post-tool hook, shell", GIT, 1.5),
    ("`ready` with no index", GIT, 20.0),
    ("`ready` after a checkout", GIT, 2.0),
]
SLOW = ["`ready` with no index", "`ready` after a checkout", "`audit`", "`brain status`"]
RIVALS = {"`new`": "new", "`list`": "list", "`brain search`": "search", "`close`": "close", "`show`": "show"}


@dataclass
class Timings:
    samples: dict[str, list[float]] = field(default_factory=dict)

    def add(self, name: str, value: Run | float) -> None:
        self.samples.setdefault(name, []).append(value.total if isinstance(value, Run) else value)

    def medians(self) -> dict[str, float]:
        return {name: statistics.median(values) for name, values in self.samples.items()}


def time_round(project: Repository, sprag: str, turn: int, shown: str, query: str, timings: Timings) -> None:
    def hook(event: str, tool: str, arguments: dict[str, str], must_say: str | None = None) -> Run:
        call = {"session_id": "bench", "cwd": str(project.root), "hook_event_name": event, "tool_name": tool}
        payload = {**call, "tool_input": arguments, "tool_response": {"stdout": f"turn {turn}"}}
        return project.run(sprag, "hook", "claude", stdin=json.dumps(payload).encode(), must_say=must_say)

    add, edit = timings.add, {"file_path": "main.py", "old_string": "turn", "new_string": "round"}
    add(EMPTY, project.run("true"))
    add(GIT, project.run("git", "status"))
    add("pre-tool hook, denying with no item", hook("PreToolUse", "Edit", edit, "no item is started"))
    made = project.run(sprag, "new", "Timed", "--id", f"T-{turn}", "--category", "maintenance")
    add("`new`", made)
    add("check of the work files", made.spent_on("scan"))
    moved = project.run(sprag, "next", f"T-{turn}")
    add("`next`", moved)
    add("pre-tool hook", hook("PreToolUse", "Edit", edit))
    add("post-tool hook, edit", hook("PostToolUse", "Edit", edit))
    add("post-tool hook, read", hook("PostToolUse", "Read", {"file_path": "main.py"}))
    hook("PreToolUse", "Bash", {"command": "make"})
    project.write("main.py", f"turn = {turn}\n")  # So that `close` has to run its command.
    add("post-tool hook, shell", hook("PostToolUse", "Bash", {"command": "make"}))
    closed = project.run(sprag, "close", f"T-{turn}")
    add("`close`", closed)
    add("tree hash", closed.parts["tree"][0])
    add("`ready`", project.run(sprag, "ready"))
    add("`list`", project.run(sprag, "list"))
    add("`list --json`", project.run(sprag, "list", "--json"))
    add("`show`", project.run(sprag, "show", shown))
    add("`brain search`", project.run(sprag, "brain", "search", query))

    project.run(sprag, "new", "Planned", "--id", f"P-{turn}", "--start")
    add("pre-tool hook, denying out of phase", hook("PreToolUse", "Edit", edit, "is in plan"))
    project.run(sprag, "drop", f"P-{turn}", "--reason", "timed")
    for name in AFTER_NEW:
        words = name.strip("`").split() + (["Second"] if name == "`new`" else [])
        project.run(sprag, "new", "First")
        add(f"{name}, straight after a `new`", project.run(sprag, *words))
    # The round's files are committed, so that `git status` has no more to report as the rounds go on.
    project.commit()
    project.run("git", "status")


def time_rare(project: Repository, sprag: str, timings: Timings) -> None:
    shutil.rmtree(project.root / ".sprag/local")
    timings.add("`ready` with no index", project.run(sprag, "ready"))
    for branch in ["other", "main"]:
        project.run("git", "checkout", "-q", branch)
        timings.add("`ready` after a checkout", project.run(sprag, "ready"))
    project.run(sprag, "brain", "search", "warm")
    timings.add("`audit`", project.run(sprag, "audit"))
    timings.add("`brain status`", project.run(sprag, "brain", "status"))


def time_backlog(project: Repository, backlog: str, query: str, timings: Timings) -> None:
    timings.add("Backlog.md list", project.run(backlog, "task", "list", "--plain"))
    timings.add("Backlog.md show", project.run(backlog, "task", "view", "500", "--plain"))
    timings.add("Backlog.md new", project.run(backlog, "task", "create", "Timed", "--plain"))
    timings.add("Backlog.md close", project.run(backlog, "task", "edit", "900", "--status", "Done", "--plain"))
    timings.add("Backlog.md search", project.run(backlog, "search", query, "--plain"))


def settle(project: Repository) -> None:
    """Lets the disk finish its writes, and git store what it would otherwise read again each time."""
    os.sync()
    time.sleep(1.1)
    project.run("git", "status")


class Size:
    """One project, the same items in Backlog.md's form, and their timings."""

    def __init__(self, folder: Path, sprag: str, backlog: str | None, count: int) -> None:
        prose = Prose()
        items = make_items(count, prose)
        self.query = " ".join(prose.vocabulary[200:203])
        self.shown = next(item.id for item in reversed(items) if item.blockers)
        self.project = sprag_project(folder / f"sprag-{count}", sprag, items, prose)
        self.rival = backlog_project(folder / f"backlog-{count}", items) if backlog and count <= BACKLOG_UP_TO else None
        self.timings = Timings()


def measure(folder: Path, sprag: str, backlog: str | None, counts: list[int], rounds: int) -> list[Timings]:
    sizes = [Size(folder, sprag, backlog, count) for count in counts]
    for turn in range(rounds):
        for size in sizes if turn % RARE == 0 else []:
            settle(size.project)
            if backlog and size.rival:
                time_backlog(size.rival, backlog, size.query, size.timings)
            time_rare(size.project, sprag, size.timings)
            settle(size.project)
        for size in sizes:
            # The other sizes have emptied the processor's caches, which would count against what comes first.
            size.project.run("git", "status")
            size.project.run(sprag, "ready")
            time_round(size.project, sprag, turn, size.shown, size.query, size.timings)
    for size in sizes:
        add, project = size.timings.add, size.project
        add("peak memory of `list --all`, in MB", project.peak_megabytes(sprag, "list", "--all"))
        add("peak memory of `list --all --json`, in MB", project.peak_megabytes(sprag, "list", "--all", "--json"))
        add("peak memory of `audit`, in MB", project.peak_megabytes(sprag, "audit"))
        shutil.rmtree(project.root / ".sprag/local")
        add("peak memory with no index, in MB", project.peak_megabytes(sprag, "ready"))
    return [size.timings for size in sizes]


def report_tree_hash(folder: Path, sprag: str, count: int, rounds: int) -> None:
    project, timings = source_project(folder / "source", sprag, count, Prose()), Timings()
    project.run(sprag, "new", "Timed", "--category", "maintenance", "--start")
    settle(project)
    for turn in range(rounds):
        project.write("src/package_0/module_0/file_0.py", f"turn = {turn}\n")
        timings.add(GIT, project.run("git", "status"))
        timings.add("tree", project.run(sprag, "check").parts["tree"][0])
    git, tree = timings.medians().values()
    print(f"\nWith {count:,} source files the tree hash takes {tree:.0f} ms, {tree / git:.2f}× {GIT} ({git:.0f} ms).")


def report(columns: dict[int, dict[str, float]]) -> None:
    print("| Median, in ms | " + " | ".join(f"{count:,} items" for count in columns) + " |")
    print("|---" * (len(columns) + 1) + "|")
    for name in sorted(
        next(iter(columns.values())), key=lambda name: (name.startswith("peak"), "Backlog" in name, name in SLOW)
    ):
        cells = [f"{column[name]:,.1f}" if name in column else "" for column in columns.values()]
        print(f"| {name} | {' | '.join(cells)} |")
    if medians := columns.get(10_000):
        print("\n| At 10,000 items | Goal | Measured | Backlog.md takes |\n|---|---|---|---|")
        for name, yardstick, most in GOALS:
            times, rival = medians[name] / medians[yardstick], medians.get(f"Backlog.md {RIVALS.get(name)}")
            verdict, lead = "" if times <= most else ", missed", f"{rival / medians[name]:,.0f}×" if rival else ""
            print(f"| {name} | {most:g}× {yardstick} | {times:.2f}×{verdict} | {lead} |")
    for count in (count for count in columns if 10 * count in columns):
        growth, name = max(
            (later / columns[count][name], name) for name, later in columns[10 * count].items() if "Backlog" not in name
        )
        print(f"\nFrom {count:,} to {10 * count:,} items the steepest growth is {growth:.1f}×, of {name}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprag", type=Path)
    parser.add_argument("--items", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--source-files", type=int, default=100_000, help="for the tree hash; 0 leaves it out")
    parser.add_argument("--backlog", help="Backlog.md's program, from the npm package backlog.md")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="an empty folder in which the projects stay, for a profiler")
    options = parser.parse_args()
    sprag, rounds = str(options.sprag.resolve()), options.rounds
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        if options.items:
            timings = measure(folder, sprag, options.backlog, options.items, rounds)
            report({count: timed.medians() for count, timed in zip(options.items, timings, strict=True)})
        if options.source_files:
            report_tree_hash(folder, sprag, options.source_files, rounds)


if __name__ == "__main__":
    main()
