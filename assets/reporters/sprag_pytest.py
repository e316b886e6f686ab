"""A pytest plugin that records each test's outcome. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from typing import Any

from sprag_record import Record

NO_TESTS_COLLECTED = 5


def attach(config_module: Any) -> None:
    # `-p` in the environment would stop a pytest that a script starts with another PYTHONPATH.
    if hasattr(config_module, "default_plugins"):
        config_module.default_plugins = (*config_module.default_plugins, __name__)


def pytest_configure(config: Any) -> None:
    for option in ("collectonly", "help", "markers", "showfixtures", "version"):
        if getattr(config.option, option, False):
            return
    record = Record.begin("pytest")
    if record:
        is_spread = hasattr(config.hook, "pytest_xdist_node_collection_finished")
        config.pluginmanager.register((XdistReporter if is_spread else Reporter)(config, record))
        config.add_cleanup(record.end)


class Reporter:
    def __init__(self, config: Any, record: Record) -> None:
        self.config = config
        self.record = record
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.collected: set[str] = set()
        self.outcomes: dict[str, str] = {}
        self.failed_reports = 0
        self.has_finished = False

    def add_test(self, node: str, outcome: str, detail: str = "") -> None:
        self.record.add(
            "test",
            id=node,
            name=self.config.cwd_relative_nodeid(node),
            file=os.path.join(self.root, node.split("::")[0]),
            written_as=node.split("[")[0].split("::")[-1],
            outcome=outcome,
            detail=detail,
        )

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.failed_reports += 1
            name = self.config.cwd_relative_nodeid(report.nodeid)
            file = os.path.join(self.root, report.nodeid.split("::")[0])
            self.record.add("unloaded", name=name, file=file, detail=str(report.longrepr))

    def pytest_collection_finish(self, session: Any) -> None:
        self.collected.update(item.nodeid for item in session.items)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if nodeid not in self.outcomes:
            self.add_test(nodeid, "failed", "it did not finish")

    def pytest_runtest_logreport(self, report: Any) -> None:
        node = report.nodeid
        self.failed_reports += report.failed
        if self.outcomes.get(node) == "failed":
            return
        if report.failed:
            self.outcomes[node] = "failed"
            crash = getattr(report.longrepr, "reprcrash", None)
            self.add_test(node, "failed", crash.message if crash else str(report.longrepr))
        elif hasattr(report, "context"):
            return  # A subtest speaks for its test only by failing.
        elif report.skipped or (report.passed and report.when == "call"):
            is_skipped = report.skipped or hasattr(report, "wasxfail")
            self.outcomes[node] = "skipped" if is_skipped else "passed"
            self.add_test(node, self.outcomes[node])

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        self.has_finished = True
        missed = len(self.collected - self.outcomes.keys())
        if missed:
            self.record.add("gap", text=f"pytest stopped early, with {missed} of its tests to go")
        elif exitstatus == NO_TESTS_COLLECTED:
            self.record.add("no-tests")
        elif exitstatus not in (0, 1) or (session.shouldfail and not self.outcomes):
            self.record.add("gap", text=f"pytest stopped early, with status {int(exitstatus)}")
        elif session.testsfailed > self.failed_reports:
            self.record.add("gap", text="a pytest plugin failed the run, apart from any test")

    def pytest_keyboard_interrupt(self) -> None:
        self.record.add("gap", text="pytest was interrupted")

    def pytest_unconfigure(self) -> None:
        if not self.has_finished:
            self.record.add("gap", text="pytest stopped before it ran any test")


class XdistReporter(Reporter):
    """With pytest-xdist it is the workers that collect. pytest refuses this hook without it."""

    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.collected.update(ids)
