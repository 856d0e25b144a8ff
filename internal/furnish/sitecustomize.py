"""Written by Leopold. In a copy of a project, it makes an editable install of the original import the copy's code."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

ORIGINALS = os.environ.get("LEOPOLD_PYTHON_FROM", "").splitlines()
COPY = os.environ.get("LEOPOLD_PYTHON_TO", "")
PREFIX = os.path.realpath(sys.prefix) + os.sep


def redirect(path):
    real = os.path.realpath(path) + os.sep
    for original in ORIGINALS:
        inside = original + os.sep
        # An environment that runs from the original keeps its own packages.
        if real.startswith(inside) and not (PREFIX.startswith(inside) and real.startswith(PREFIX)):
            return os.path.normpath(os.path.join(COPY, real[len(inside):]))
    return path


class Redirected:
    """Stands in for a finder that an editable install has added."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if spec is None or not spec.has_location or redirect(spec.origin) == spec.origin:
            return spec

        origin = redirect(spec.origin)
        return spec_from_file_location(name, origin) if os.path.exists(origin) else None


def is_editable(finder):
    # Other finders are left as they are, since their owners look for them in sys.meta_path.
    return hasattr(finder, "find_spec") and "editable" in finder.__module__


def run_hidden_namesake():
    """Runs the sitecustomize that Python would have found without this one."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(here) + 1:])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


sys.path[:] = [redirect(entry) if os.path.isabs(entry) else entry for entry in sys.path]
sys.meta_path[:] = [Redirected(finder) if is_editable(finder) else finder for finder in sys.meta_path]
run_hidden_namesake()
