"""Lets a formula's Python import what lies in _utils. gosalt has the text, which need not be on this disk."""
import importlib.machinery
import sys
import threading

from gosalt import errors, loader
from gosalt.link import ask


class Finder:
    def find_spec(self, name, path=None, target=None):
        # Another thread would wait for gosalt while it holds the lock on imports.
        if threading.current_thread() is not threading.main_thread():
            return None
        try:
            found = ask("import", "utils", name)
        except errors.SaltException:
            return None
        if found:
            spec = importlib.machinery.ModuleSpec(name, self, origin=found[0], is_package=found[0].endswith("/__init__.py"))
            spec.loader_state = found[1]
            return spec
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        loader.execute(module, module.__spec__.origin, module.__spec__.loader_state)


def install():
    sys.meta_path.append(Finder())
