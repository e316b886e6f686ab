"""Writes the record of one run, in the form that `runners/records.rs` describes."""

from __future__ import annotations

import os

# Bound now, since a test may replace them in their modules.
from json import dumps, load
from os import close, write
from time import time_ns

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Record:
    """While it is open, the environment lacks what sprag added, so no other runner reports."""

    def __init__(self, runner: str) -> None:
        path = os.path.join(FOLDER, "records", f"{time_ns() // 1000}-{os.getpid()}")
        self.file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.hidden: dict[str, str] = {}
        with open(os.path.join(FOLDER, "additions.json"), encoding="utf-8") as additions:
            for name, added, separator in load(additions):
                self.hide(name, added, separator)
        self.add("start", runner=runner, folder=os.getcwd())

    @classmethod
    def begin(cls, runner: str) -> Record | None:
        """`None` inside a test of another run, and where the record cannot be written."""
        if os.path.realpath(os.environ.get("SPRAG_REPORTS", "")) != os.path.realpath(FOLDER):
            return None
        try:
            return cls(runner)
        except OSError:
            return None

    def hide(self, name: str, added: str, separator: str) -> None:
        if name not in os.environ:
            return
        value = self.hidden[name] = os.environ.pop(name)
        for piece in (added + separator, separator + added, added):
            value = value.replace(piece, "")
        if value:
            os.environ[name] = value

    def add(self, event: str, **fields: object) -> None:
        line = dumps({"event": event, **fields}, ensure_ascii=False) + "\n"
        try:
            write(self.file, line.encode("utf-8", "replace"))
        except OSError:
            pass  # The record is then cut off, which its reader will say.

    def end(self) -> None:
        self.add("end")
        os.environ.update(self.hidden)
        try:
            close(self.file)
        except OSError:
            pass
