#!/usr/bin/env python3
"""Count the commands that one item takes on each route, and the bytes that sprag prints for them.

The agent here does the work of the phase that it is in, and then runs what sprag last told it to run.
The brain holds two notes that bear on the item, so recall is counted too.
"""

import argparse
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from projects import Repository

TITLE = "Greet people by name"
LEARNED = "Callers rely on the default."
MOST_COMMANDS = 20
SECTIONS = {
    "discovery:hypothesize": {"Hypotheses": "The argument is ignored."},
    "discovery:explore": {"Evidence": "greet.sh:1 never reads it."},
    "discovery:conclude": {"Findings": "It is ignored.", "Spawned Work Items": "None, as it is one line."},
    "design": dict.fromkeys(["Context", "Options", "Decision", "Consequences"], "An argument, not a variable."),
    "plan": {
        "Tests First": "tests/name.sh runs `greet.sh Ada` and expects `Hello, Ada`. "
        "It fails today, because the script ignores its arguments.",
        "Detailed Design": "Print the first argument, or a default.",
        "Ground Truth Verification": "- [ ] a name is greeted",
    },
    "implement:check": {"Demo": "It greeted Ada."},
}


class Agent:
    def __init__(self, root: Path, sprag: str) -> None:
        self.sprag, self.project = sprag, Repository(root)
        self.project.write("greet.sh", "echo Hello, world\n")
        self.project.write("run.sh", "for test in tests/*.sh; do sh $test || exit 1; done\n")
        self.project.write("tests/default.sh", '[ "$(sh greet.sh)" = "Hello, world" ]\n')
        self.project.run(sprag, "init", "--test", "sh run.sh")
        for number, subject in enumerate(["Greet people by their first name", "People greet by name in mail"], 1):
            note = (
                f"# LEARN-00{number} — {subject}\n\nA name may hold spaces and quotes, so it is passed as one word.\n"
            )
            self.project.write(f"project-brain/learnings/LEARN-00{number}_note.md", note)
        self.project.commit()
        del self.project.env["SPRAG_TIMINGS"]
        self.commands, self.printed, self.approvals = 0, 0, 0

    def run(self, args: list[str]) -> str:
        env = {**self.project.env, "AI_AGENT": "bench"}
        done = subprocess.run(
            [self.sprag, *args], cwd=self.project.root, env=env, capture_output=True, text=True, check=False
        )
        self.commands += 1
        self.printed += len((done.stdout + done.stderr).encode())
        return done.stdout + done.stderr

    def work(self, place: str) -> None:
        for document in self.project.root.glob("docs/*/*.md"):
            text = document.read_text()
            for heading, words in SECTIONS.get(place, {}).items():
                text = text.replace(f"## {heading}\n", f"## {heading}\n\n{words}\n")
            if place in ("implement:check", "close"):
                text = text.replace("[ ]", "[x]")
            if place == "close":
                text = text.replace("## Learned\n", f"## Learned\n\n{LEARNED}\n")
            if place == "discovery:conclude":
                text = text.replace("status: active # set", "status: complete # set")
            document.write_text(text)
        if place == "implement:tests":
            self.project.write("tests/name.sh", '[ "$(sh greet.sh Ada)" = "Hello, Ada" ]\n')
        if place in ("implement", "implement:code"):
            self.project.write("greet.sh", "echo Hello, ${1:-world}\n")

    def deliver(self, category: str) -> None:
        said = self.run(["new", TITLE, "--category", category, "--start"])
        while " is complete" not in said:
            if self.commands > MOST_COMMANDS:
                raise SystemExit(f"the {category} route goes round in circles:\n{said}")
            if reached := re.search(r" -> (\S+)", said):
                self.work(reached[1])
            told = [shlex.split(command) for command in re.findall(r"run `sprag (.*?)`", said)]
            if told[0][0] == "approve":
                self.project.run(self.sprag, *told[0])
                self.approvals += 1
            said = self.run([LEARNED if word == "TEXT" else word for word in told[-1]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprag", type=Path)
    sprag = str(parser.parse_args().sprag.resolve())
    print("| Route | The agent's commands | Bytes printed | A person's commands |\n|---|---|---|---|")
    for category in ["maintenance", "adr", "investigation", "implementation"]:
        with tempfile.TemporaryDirectory() as folder:
            agent = Agent(Path(folder, "project"), sprag)
            agent.deliver(category)
            print(f"| {category} | {agent.commands} | {agent.printed:,} | {agent.approvals} |")


if __name__ == "__main__":
    main()
