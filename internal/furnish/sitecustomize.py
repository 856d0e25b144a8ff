"""Written by Leopold, for the copies of a project that share a Python environment with the original.

An editable install of the original imports the copy's code. One that is made in a copy is handed to the original.
"""

import atexit
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

ORIGINALS = os.environ.get("LEOPOLD_PYTHON_FROM", "").splitlines()
COPY = os.environ.get("LEOPOLD_PYTHON_TO", "")
PREFIX = os.path.realpath(sys.prefix) + os.sep


def lanes_beside(copy):
    parent = os.path.dirname(copy)
    names = os.listdir(parent) if os.path.isdir(parent) else []
    return [os.path.join(parent, name) for name in names if name.startswith("lane-") and name[5:].isdigit()]


COPIES = [COPY, *lanes_beside(COPY)]


def redirect(path):
    real = os.path.realpath(path) + os.sep
    for original in ORIGINALS + COPIES[1:]:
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


def is_shared():
    """An environment is the copy's own if it lies in it, or was made after it."""
    if any(PREFIX.startswith(copy + os.sep) for copy in COPIES):
        return False
    try:
        return os.path.getmtime(PREFIX + "pyvenv.cfg") <= os.path.getmtime(os.path.join(COPY, ".git"))
    except OSError:
        return True


def point_at_original(file, spell):
    """Replaces the copies' paths in a file, and reports whether it had any. Spell writes a path as the file does."""
    try:
        with open(file, encoding="utf-8") as opened:
            text = opened.read()
        named = [spell(copy) for copy in COPIES if spell(copy) in text]
        if not named:
            return False

        import re

        pattern = "(?:" + "|".join(map(re.escape, named)) + r")(?![\w.-])"
        pending = file + "." + str(os.getpid())
        with open(pending, "w", encoding="utf-8") as opened:
            opened.write(re.sub(pattern, lambda _: spell(ORIGINALS[0]), text))
        os.replace(pending, file)
        return True
    except (OSError, ValueError):
        return False  # What cannot be written now was not written by an install here either.


def in_source(path):
    return path.replace("\\", "\\\\").replace("'", "\\'")


def hand_over_installs():
    """Copies are deleted, so `pip install -e .` in one must not leave the person's environment pointing at it."""
    for site in sys.path:
        if not str(site).endswith(("site-packages", "dist-packages")) or not os.access(site, os.R_OK | os.W_OK):
            continue

        files = [os.path.join(site, name) for name in os.listdir(site)]
        lists = [point_at_original(file, str) for file in files if file.endswith((".pth", ".egg-link"))]
        finders = [
            point_at_original(file, in_source)
            for file in files
            if file.endswith(".py") and "editable" in os.path.basename(file)
        ]
        if any(lists + finders):
            from urllib.parse import quote

            for file in files:
                point_at_original(os.path.join(file, "direct_url.json"), quote)


def run_hidden_namesake():
    """Runs the sitecustomize that Python would have found without this one."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(here) + 1:])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if ORIGINALS and COPY:
    sys.path[:] = [redirect(entry) if os.path.isabs(entry) else entry for entry in sys.path]
    sys.meta_path[:] = [Redirected(finder) if is_editable(finder) else finder for finder in sys.meta_path]
    if is_shared():
        atexit.register(hand_over_installs)
run_hidden_namesake()
