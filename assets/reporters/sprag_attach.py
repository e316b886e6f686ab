"""Attaches a reporter to pytest or unittest at the moment that either is imported."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing `typing` would slow the start of every Python program.
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

REPORTERS = {"_pytest.config": "sprag_pytest", "unittest.runner": "sprag_unittest"}


def load(name: str) -> Any:
    """Imports a file beside this one. Their folder is kept off the project's `sys.path`."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path.insert(0, here)
    try:
        return __import__(name)
    finally:
        sys.path.remove(here)


class Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in REPORTERS:
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                try:
                    load(REPORTERS[name]).attach(module)
                except (ImportError, AttributeError):
                    pass  # As when the project hides a standard module. The output is read instead.

        spec.loader = Loader(name, spec.loader.path)
        return spec


def install() -> None:
    sys.meta_path.insert(0, Finder())
