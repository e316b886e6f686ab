#!/usr/bin/env python3
"""Time the post-tool hook early and late in one long session.

usage: hook_growth.py SPRAG

A temporary project with one started item is sent 10,000 tool calls, each with 40 new lines of
output and every fifth one failing. The hundred calls up to step 100 and up to step 10,000 are
timed from process start to exit, with `true` timed between them to show how busy the machine was.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MARKS = (100, 10_000)
SAMPLE = 100


def event(project: str, step: int) -> bytes:
    output = "".join(f"src/part{step}.rs:{line}: fn item_{step}_{line}() {{}}\n" for line in range(40))
    call: dict[str, object] = {
        "session_id": "bench",
        "cwd": project,
        "tool_name": "Bash",
        "tool_use_id": f"call-{step}",
        "tool_input": {"command": f"make part{step}"},
    }
    if step % 5:
        call |= {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}
    else:
        error = f"Exit code 2\n{output}error: no symbol part{step}"
        call |= {"hook_event_name": "PostToolUseFailure", "error": error}
    return json.dumps(call).encode()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sprag = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as project:
        env = {"PATH": os.environ["PATH"], "HOME": project}

        def milliseconds(*command: str, stdin: bytes = b"") -> float:
            started = time.perf_counter()
            subprocess.run(command, input=stdin, cwd=project, env=env, check=True, capture_output=True)
            return 1000 * (time.perf_counter() - started)

        milliseconds("git", "init", "-q")
        milliseconds(sprag, "init", "--test", "true")
        milliseconds(sprag, "new", "A long job", "--category", "maintenance", "--start")
        print("| Step | Hook, median | Empty process, median | Trace and state |\n|---|---|---|---|")
        hook: list[float] = []
        empty: list[float] = []
        for step in range(1, MARKS[-1] + 1):
            hook.append(milliseconds(sprag, "hook", "claude", stdin=event(project, step)))
            if any(0 <= mark - step < SAMPLE for mark in MARKS):
                empty.append(milliseconds("true"))
            if step in MARKS:
                traces = Path(project, ".sprag/local/traces")
                if json.loads(next(traces.glob("*.json")).read_text())["detector"]["steps"] != step:
                    sys.exit("the monitor did not see every step")
                size = sum(file.stat().st_size for file in traces.iterdir())
                medians = [f"{statistics.median(times[-SAMPLE:]):.1f} ms" for times in (hook, empty)]
                print(f"| {step:,} | {' | '.join(medians)} | {size // 1024} KiB |")


if __name__ == "__main__":
    main()
