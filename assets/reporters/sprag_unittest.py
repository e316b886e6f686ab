"""Records each test's outcome in a run of unittest's text runner, which Django uses too."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

from sprag_record import Record

# The lists in which a result keeps what did not pass.
LISTS = {
    "errors": "failed",
    "failures": "failed",
    "unexpectedSuccesses": "failed",
    "skipped": "skipped",
    "expectedFailures": "skipped",
}


def attach(runner_module: Any) -> None:
    run = runner_module.TextTestRunner.run

    def recorded_run(runner: Any, suite: Any) -> Any:
        record = Record.begin("unittest")
        if record is None:
            return run(runner, suite)
        reporter = Reporter(record, suite)
        make_result = runner._makeResult
        runner._makeResult = lambda: reporter.follow(make_result())
        try:
            result = run(runner, suite)
            reporter.finish(result)
            return result
        except BaseException:
            record.add("gap", text="unittest was interrupted")
            raise
        finally:
            runner._makeResult = make_result
            record.end()

    runner_module.TextTestRunner.run = recorded_run


def tests_in(suite: Any) -> Iterator[Any]:
    # Any other kind of suite might be used up by a walk through it.
    if isinstance(getattr(suite, "_tests", None), list):
        for member in suite:
            yield from tests_in(member)
    elif hasattr(suite, "_testMethodName"):
        yield suite


class Reporter:
    def __init__(self, record: Record, suite: Any) -> None:
        self.record = record
        self.waiting = {test.id(): test for test in tests_in(suite)}
        self.lengths = dict.fromkeys(LISTS, 0)
        # The outcome and error of each class or module whose set-up did not succeed.
        self.set_ups: dict[str, tuple[str, str]] = {}
        self.count = 0

    def follow(self, result: Any) -> Any:
        start, stop = result.startTest, result.stopTest

        def start_test(test: Any) -> None:
            if not self.is_load_error(test):
                self.add_test(test, "failed", "it did not finish")
            start(test)

        def stop_test(test: Any) -> None:
            stop(test)
            self.conclude(test, *self.news(result, test))

        result.startTest, result.stopTest = start_test, stop_test
        return result

    def is_load_error(self, test: Any) -> bool:
        return type(test).__name__ == "_FailedTest"

    def add_test(self, test: Any, outcome: str, detail: str) -> None:
        module = type(test).__module__
        is_own = module.split(".")[0] not in ("unittest", "doctest")
        self.record.add(
            "test",
            id=f"{self.count} {test.id()}",
            name=str(test),
            file=getattr(sys.modules.get(module), "__file__", None) if is_own else None,
            written_as=str(test).split(" ")[0],
            outcome=outcome,
            detail=detail,
        )

    def conclude(self, test: Any, outcome: str, detail: str) -> None:
        self.waiting.pop(test.id(), None)
        if self.is_load_error(test):
            self.record.add("unloaded", name=test._testMethodName, detail=detail)
        else:
            self.add_test(test, outcome, detail)
        self.count += 1

    def news(self, result: Any, current: Any) -> tuple[str, str]:
        """The outcome and error of `current`, from what the result's lists have gained."""
        verdict = ("passed", "")
        for name, outcome in LISTS.items():
            entries = getattr(result, name, [])
            for entry in entries[self.lengths[name] :]:
                test, text = entry if isinstance(entry, tuple) else (entry, "unexpected success")
                is_subtest = type(test).__name__ == "_SubTest"
                if type(test).__name__ == "_ErrorHolder" or current is None:
                    self.add_fixture(test, outcome, str(text))
                elif verdict[0] == "passed" and (outcome == "failed" or not is_subtest):
                    verdict = (outcome, str(text))
            self.lengths[name] = len(entries)
        return verdict

    def add_fixture(self, holder: Any, outcome: str, detail: str) -> None:
        method, _, owner = str(holder).partition(" (")
        if method.startswith("setUp"):
            self.set_ups[owner.rstrip(")")] = (outcome, detail)
        else:
            self.add_test(holder, outcome, detail)

    def finish(self, result: Any) -> None:
        self.news(result, None)
        for test in list(self.waiting.values()):
            module = type(test).__module__
            owner = f"{module}.{type(test).__qualname__}"
            verdict = self.set_ups.get(owner) or self.set_ups.get(module)
            if verdict:
                self.conclude(test, *verdict)
        if self.waiting:
            text = f"unittest stopped early, with {len(self.waiting)} of its tests to go"
            self.record.add("gap", text=text)
        elif self.count == 0:
            self.record.add("no-tests")
