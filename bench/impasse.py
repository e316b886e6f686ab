#!/usr/bin/env python3
"""Cross-validate the monitor's thresholds, leaving out one source of runs at a time.

usage: impasse.py SPRAG

For each source, thresholds are chosen on the other sources alone, to flag the most failed runs
with false alarms on at most 2% of successes, and are then scored on the source left out.
The runs are read from $SPRAG_SHARED/impasse (default ../shared/impasse).
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FALSE_ALARM_LIMIT = 0.02
HIGHEST_THRESHOLD = 12

Thresholds = dict[str, int]


@dataclass(frozen=True)
class Run:
    source: str
    agent: str
    failed: bool
    peaks: dict[str, int]
    alarmed: bool

    def flagged_by(self, thresholds: Thresholds) -> bool:
        return any(self.peaks.get(signal, 0) >= count for signal, count in thresholds.items())


def measure(sprag: str) -> list[Run]:
    """Run the detector over every recorded run and keep each signal's highest count."""
    shared = Path(os.environ.get("SPRAG_SHARED", "../shared"))
    with gzip.open(shared / "impasse/dev.jsonl.gz", "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.jsonl") for number in range(len(records))]
        for path, record in zip(paths, records, strict=True):
            path.write_text("".join(json.dumps(step) + "\n" for step in record["steps"]))
        command = [sprag, "assess", "--json", "--peaks", "--trace", *map(str, paths)]
        lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    return [
        Run(r["source"], r["agent"], r["outcome"] == "failure", seen["peaks"], bool(seen["alarms"]))
        for r, seen in zip(records, map(json.loads, lines), strict=True)
    ]


def fit(runs: list[Run]) -> Thresholds:
    """Lower one threshold at a time, taking the best gain for its cost, until none is affordable."""
    allowed = int(FALSE_ALARM_LIMIT * sum(not run.failed for run in runs))
    signals = sorted({signal for run in runs for signal in run.peaks})
    chosen: Thresholds = {}
    while True:
        silent = [run for run in runs if not run.flagged_by(chosen)]
        moves = []
        for signal in signals:
            for count in range(2, chosen.get(signal, HIGHEST_THRESHOLD + 1)):
                caught = [run.failed for run in silent if run.flagged_by({signal: count})]
                gain, cost = caught.count(True), caught.count(False)
                if gain > cost and cost <= allowed:
                    moves.append((gain / (1 + cost) ** 2, count, signal, cost))
        if not moves:
            return chosen
        _, count, signal, cost = max(moves)
        chosen[signal] = count
        allowed -= cost


def share(flags: list[bool]) -> str:
    return f"{sum(flags)}/{len(flags)} ({100 * sum(flags) / max(len(flags), 1):.1f}%)"


def row(name: str, results: list[tuple[Run, bool]]) -> str:
    """False alarms and catches, first with the shipped thresholds and then with the held-out ones."""
    cells = [
        share([flag if held_out else run.alarmed for run, flag in results if run.failed == failed])
        for held_out in (False, True)
        for failed in (False, True)
    ]
    return f"| {name} | " + " | ".join(cells) + " |"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    runs = measure(sys.argv[1])
    print("| Source | False alarms | Failures flagged | Held out: false alarms | Held out: flagged |")
    print("|---|---|---|---|---|")
    everything: list[tuple[Run, bool]] = []
    for source in sorted({run.source for run in runs}):
        thresholds = fit([run for run in runs if run.source != source])
        results = [(run, run.flagged_by(thresholds)) for run in runs if run.source == source]
        everything += results
        print(row(source, results))
    print(row("All", everything))
    print(row("All but RepairAgent", [pair for pair in everything if pair[0].agent != "repairagent"]))


if __name__ == "__main__":
    main()
