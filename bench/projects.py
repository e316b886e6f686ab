"""Generated git repositories for the benchmarks, and a stopwatch for whole processes in them."""

import os
import random
import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

SYLLABLES = ["ka", "to", "ri", "men", "sol", "va", "dex", "por", "lin", "gra", "mu", "zen", "fi", "bar"]
NODES = ["backlog", "plan", "implement", "close"]
ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"
CHECKOUT_SIZE = 100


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
    id: str
    title: str
    body: str
    is_closed: bool
    priority: str
    blockers: list["Item"]

    def path(self) -> str:
        return f"docs/work/WORK-{self.id}-{self.title.replace(' ', '-')[:40]}.md"

    def work_file(self) -> str:
        visits = ""
        for node in NODES if self.is_closed else NODES[:1]:
            exited = '"2026-03-05T10:00:00Z"' if self.is_closed else "null"
            visits += f'  - node: {node}\n    entered: "2026-03-04T09:00:00Z"\n    exited: {exited}\n'
        return (
            f"---\ntemplate: work_item\nid: {self.id}\ntitle: {self.title}\n"
            f"status: {'complete' if self.is_closed else 'active'}\nowner: null\ncreated: 2026-03-04\n"
            f"closed: {'2026-03-05' if self.is_closed else 'null'}\nmilestone: v{self.number % 9}\n"
            f"priority: {self.priority}\neffort: medium\ncategory: implementation\nlabels: [area{self.number % 20}]\n"
            f"blocked_by: [{', '.join(blocker.id for blocker in self.blockers)}]\nblocks: []\nrelated: []\n"
            f"current_node: {'close' if self.is_closed else 'backlog'}\nnode_history:\n{visits}"
            f"cycle_docs: {{}}\nmemory_refs: []\n---\n# {self.id}: {self.title}\n\n## Context\n\n{self.body}\n"
        )

    def backlog_file(self) -> str:
        return (
            f"---\nid: TASK-{self.number}\ntitle: {self.title}\nstatus: {'Done' if self.is_closed else 'To Do'}\n"
            f"assignee: []\ncreated_date: '2026-03-04'\nlabels: [area{self.number % 20}]\n"
            f"dependencies: [{', '.join(f'TASK-{blocker.number}' for blocker in self.blockers)}]\n"
            f"priority: {self.priority}\n---\n\n## Description\n\n{self.body}\n"
        )


def make_items(count: int, prose: Prose) -> list[Item]:
    """The oldest 80% are closed. IDs are random, as by default, so the open ones lie scattered."""
    pick = prose.random
    items: list[Item] = []
    for number, code in enumerate(pick.sample(range(32**6), count), start=1):
        suffix = "".join(ID_LETTERS[(code >> shift) & 31] for shift in range(0, 30, 5))
        priority = pick.choice(["high", "medium", "medium", "low"])
        blockers = [pick.choice(items[-50:])] if items and pick.random() < 0.4 else []
        is_closed = number <= count * 0.8
        items.append(Item(number, f"W-{suffix}", prose.words(5), prose.words(120), is_closed, priority, blockers))
    return items


@dataclass
class Run:
    """Milliseconds from spawn to exit, and those of the parts that sprag timed itself."""

    total: float
    parts: dict[str, list[float]]

    def spent_on(self, *names: str) -> float:
        return sum(sum(self.parts.get(name, [])) for name in names)


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(root.parent), "SPRAG_TIMINGS": "1"}
        self.run("git", "init", "-q", "-b", "main")
        for key, value in [("user.name", "bench"), ("user.email", "bench@example.invalid"), ("gc.auto", "0")]:
            self.run("git", "config", key, value)

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def run(self, program: str, *args: str, stdin: bytes = b"", must_say: str | None = None) -> Run:
        command = [shutil.which(program) or program, *args]
        started = time.perf_counter()
        done = subprocess.run(
            command,
            input=stdin,
            cwd=self.root,
            env=self.env,
            stdout=subprocess.PIPE if must_say else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        run = Run(1000 * (time.perf_counter() - started), {})
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr.decode()}")
        if must_say and must_say not in done.stdout.decode():
            raise SystemExit(f"{' '.join(command)} did not say {must_say!r}:\n{done.stdout.decode()}")
        for part, spent in re.findall(r"^timing: (\w+) ([\d.]+) ms$", done.stderr.decode(), re.MULTILINE):
            run.parts.setdefault(part, []).append(float(spent))
        return run

    def commit(self) -> None:
        time.sleep(1.1)  # Git reads again whatever is as new as its index.
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "generated")

    def peak_megabytes(self, *command: str) -> float:
        report = self.root.parent / "peak"
        self.run("time", "-f", "%M", "-o", str(report), *command)
        return int(report.read_text()) / 1024


def sprag_project(root: Path, sprag: str, items: list[Item], prose: Prose) -> Repository:
    """The items, a note for every ten, and a branch `other` on which some items differ."""
    project = Repository(root)
    project.run(sprag, "init", "--test", "true")
    project.write("main.py", "turn = None\n")
    for item in items:
        project.write(item.path(), item.work_file())
    for number in range(1, len(items) // 10 + 1):
        header = f"<!-- type: LEARN -->\n<!-- tags: area{number % 200}, {prose.words(1)} -->\n"
        header += f"<!-- created: 2026-03-04 -->\n<!-- links: LEARN-{max(1, number - 1):03} -->\n"
        text = f"# LEARN-{number:03} — {prose.words(6)}\n{header}\n{prose.words(200)}\n"
        project.write(f"project-brain/learnings/LEARN-{number:03}_note.md", text)
    project.commit()
    project.run("git", "checkout", "-qb", "other")
    for item in items[-CHECKOUT_SIZE:]:
        project.write(item.path(), item.work_file() + "More.\n")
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


def source_project(root: Path, sprag: str, count: int, prose: Prose) -> Repository:
    """Source files, twenty to a folder, and no items."""
    project = Repository(root)
    project.run(sprag, "init", "--test", "true")
    for number in range(count):
        project.write(f"src/package_{number // 1000}/module_{number // 20}/file_{number}.py", f"# {prose.words(30)}\n")
    project.commit()
    return project
