"""Python imports this as it starts. It attaches sprag's reporters, and changes nothing else.

Any version of Python may read this file, so it has no newer syntax.
"""

import os
import sys


def run_shadowed_file():
    # type: () -> None
    """Runs the `sitecustomize` of the project or the system, which this one hides."""
    here = os.path.dirname(os.path.abspath(__file__))
    places = [at for at, path in enumerate(sys.path) if os.path.abspath(path) == here]
    for at in reversed(places):
        del sys.path[at]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", this)


if sys.version_info >= (3, 7):  # noqa: UP036
    import sprag_attach

    sprag_attach.install()
run_shadowed_file()
