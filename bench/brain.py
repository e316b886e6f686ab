#!/usr/bin/env python3
"""Measure the brain: the quality and speed of search, how choosy recall is, and the cost of gardening.

usage: brain.py SPRAG [--embed]

The judged sets are read from $SPRAG_SHARED/retrieval, or ../shared/retrieval. `--embed` also scores
semantic search, which takes about an hour of processor time. Give it a release build.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SETS = ("aws", "scifact")
RETRIEVAL = Path(os.environ.get("SPRAG_SHARED", "../shared")).resolve() / "retrieval"
CLOSES = 30
# Recall searches for this much of an item's text.
LONG_QUERY = 1500


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def milliseconds(folder: Path, *command: str) -> float:
    started = time.perf_counter()
    run(folder, *command)
    return 1000 * (time.perf_counter() - started)


def queries(name: str) -> list[str]:
    lines = (RETRIEVAL / name / "dev.jsonl").read_text().splitlines()
    return [json.loads(line)["query"] for line in lines]


def ndcg(name: str, repo: Path, prepare: str, *search: str) -> float:
    arguments = (name, f"{name}/dev.jsonl", "--keep", str(repo), "--prepare", prepare)
    output = run(RETRIEVAL, "./score", *arguments, "--", *search, "--limit", "10", "--json")
    return float(json.loads(output.splitlines()[-1])["ndcg_at_10"])


def search_speed(sprag: str, name: str, repo: Path) -> None:
    """A query with no words does all but the search itself: start-up and the index check."""
    empty, check, whole = [], [], []
    for query in queries(name):
        empty.append(milliseconds(repo, "true"))
        check.append(milliseconds(repo, sprag, "brain", "search", "--json", ""))
        whole.append(milliseconds(repo, sprag, "brain", "search", "--json", query))
    start = statistics.median(milliseconds(repo, sprag, "--version") for _ in range(50))
    floor, checked, total = map(statistics.median, (empty, check, whole))
    unchecked = total - checked + start
    print(f"{name}: query {total:.1f} ms; less the index check {unchecked:.1f} ms,", end=" ")
    print(f"{unchecked / floor:.1f} times an empty process ({floor:.2f} ms)")


def long_query_speed(sprag: str, name: str, repo: Path) -> None:
    """The opening of every hundredth note, as a query. Its words are common in the set, which is the slow case."""
    notes = sorted(repo.glob("project-brain/learnings/*.md"))[::100]
    texts = (note.read_text()[:LONG_QUERY] for note in notes)
    median = statistics.median(milliseconds(repo, sprag, "brain", "search", "--json", "--", text) for text in texts)
    print(f"{name}: a query of {LONG_QUERY} characters {median:.1f} ms")


def recall_rate(sprag: str, repo: Path, titles: list[str]) -> str:
    """For how many items with these titles anything is recalled."""
    answers = (run(repo, sprag, "--json", "new", "--start", "--", title) for title in titles)
    return f"{sum(bool(json.loads(answer)['recalled']) for answer in answers)} of {len(titles)}"


def gardening_cost(sprag: str, repo: Path) -> None:
    """An upper bound: all of `close`, beside `drop`, which ends an item with no gate and no summary."""
    times: dict[str, list[float]] = {"close": [], "drop": []}
    for _ in range(CLOSES):
        for verb, flag in (("close", "--learned"), ("drop", "--reason")):
            new = run(repo, sprag, "--json", "new", "A job", "--category", "maintenance", "--start")
            item = json.loads(new)["item"]["id"]
            run(repo, sprag, "check", item)
            times[verb].append(milliseconds(repo, sprag, verb, item, flag, "Nothing much."))
    close, drop = (statistics.median(times[verb]) for verb in ("close", "drop"))
    print(f"close {close:.1f} ms, drop {drop:.1f} ms: gardening adds at most {close - drop:.1f} ms")


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--embed"]):
        sys.exit(__doc__)
    sprag = str(Path(sys.argv[1]).resolve())
    search = (sprag, "brain", "search")
    with tempfile.TemporaryDirectory() as scratch:
        for name, other in zip(SETS, reversed(SETS), strict=True):
            repo = Path(scratch) / name
            print(f"{name}: nDCG@10 {ndcg(name, repo, f'{sprag} init --test true', *search):.3f}")
            search_speed(sprag, name, repo)
            long_query_speed(sprag, name, repo)
            if sys.argv[2:]:
                print(f"{name}: with embeddings {ndcg(name, repo, f'{sprag} brain embed', *search):.3f}")
            own, foreign = (recall_rate(sprag, repo, queries(source)[:50]) for source in (name, other))
            print(f"{name}: recall answers {own} of its own queries, and {foreign} from {other}")
        repo = Path(scratch) / "closing"
        repo.mkdir()
        run(repo, "git", "init", "-q")
        run(repo, sprag, "init", "--test", "true")
        gardening_cost(sprag, repo)


if __name__ == "__main__":
    main()
