"""Points editable installs at sprag's scratch checkout, in a Python that could not be copied.

Python imports this at start-up, after it has read the .pth files.
"""

import os
import sys


def _relocate():
    old, new = os.environ.get("SPRAG_CHECKOUT"), os.environ.get("SPRAG_SCRATCH")
    if not old or not new:
        return

    def is_in(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    # An interpreter may be installed in the checkout, and its library is not the project's code.
    staying = [new] + [prefix for prefix in (sys.prefix, sys.base_prefix) if is_in(prefix, old)]

    def moved(path):
        if is_in(path, old) and not any(is_in(path, folder) for folder in staying):
            return new + path[len(old) :]
        return path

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
