"""Points editable installs at the checkout under test, whichever worktree they were made from.

Python imports this at start-up, after it has read the .pth files.
"""

import os
import sys


def _relocate():
    worktrees, new = os.environ.get("SPRAG_WORKTREES"), os.environ.get("SPRAG_CHECKOUT")
    if not worktrees or not new:
        return

    def is_in(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    # An interpreter may be installed in a worktree, and its library is not the project's code.
    staying = [new, sys.prefix, sys.base_prefix]

    def moved(path):
        # These folders may lie in each other, and the innermost decides.
        around = [folder for folder in staying + worktrees.split(os.pathsep) if is_in(path, folder)]
        old = max(around, key=len, default=new)
        return path if old in staying else new + path[len(old) :]

    sys.path[:] = [moved(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # The finder of setuptools.
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: moved(path) for package, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = [moved(path) for path in paths]
    for finder in sys.meta_path:  # That of Hatchling and PDM.
        mapping = getattr(finder, "_redirections", {})
        mapping.update({package: moved(path) for package, path in mapping.items()})


def _import_the_hidden_one():
    here = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != here]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


_relocate()
_import_the_hidden_one()
