#!/usr/bin/env python3
"""Time the post-tool hook early and late in one long session.

usage: hook_growth.py SPRAG [STEPS]

A temporary project with one started item is sent STEPS tool calls (default 10,000), each with 40
new lines of output and every fifth one failing. The 50 calls up to step 100 and up to the last step
are measured in processor time, which other work on the machine disturbs less than the clock.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

EARLY = 100
SAMPLE = 50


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


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    sprag = str(Path(sys.argv[1]).resolve())
    last = int(sys.argv[2]) if sys.argv[2:] else 10_000
    with tempfile.TemporaryDirectory() as project:
        env = {"PATH": os.environ["PATH"], "HOME": project}

        def milliseconds(*command: str, stdin: bytes = b"") -> float:
            started = processor_time()
            subprocess.run(command, input=stdin, cwd=project, env=env, check=True, capture_output=True)
            return 1000 * (processor_time() - started)

        milliseconds("git", "init", "-q")
        milliseconds(sprag, "init", "--test", "true")
        milliseconds(sprag, "new", "A long job", "--category", "maintenance", "--start")
        print("| Step | Hook, median | Trace and state |\n|---|---|---|")
        hook: list[float] = []
        for step in range(1, last + 1):
            hook.append(milliseconds(sprag, "hook", "claude", stdin=event(project, step)))
            if step in (EARLY, last):
                traces = Path(project, ".sprag/local/traces")
                if json.loads(next(traces.glob("*.json")).read_text())["detector"]["steps"] != step:
                    sys.exit("the monitor did not see every step")
                size = sum(file.stat().st_size for file in traces.iterdir())
                median = statistics.median(hook[-SAMPLE:])
                print(f"| {step:,} | {median:.1f} ms | {size // 1024} KiB |")


if __name__ == "__main__":
    main()
