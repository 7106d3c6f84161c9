"""Loads formulas' modules, and provides the names that Salt injects into them."""
import builtins
import functools
import importlib
import linecache
import os
import sys
import types
from collections import abc

from gosalt import errors
from gosalt.link import ask


class Request:
    """What lasts for one of gosalt's requests."""

    stack = []

    def __init__(self, saltenv):
        self.saltenv = saltenv
        self.data = {"opts": {}, "grains": {}, "pillar": {}, "low": {}}
        self.whole = {"low"}
        # A later request tries these again, since a state may have installed what they import.
        self.failed = {}

    def __enter__(self):
        self.stack.append(self)
        builtins.__env__ = self.saltenv

    def __exit__(self, *_):
        self.stack.pop()
        if self.stack:
            builtins.__env__ = self.stack[-1].saltenv


class Data(abc.MutableMapping):
    """__opts__, __grains__ or __pillar__, fetched key by key."""

    def __init__(self, name):
        self.name = name
        # Gives what lies beneath gosalt's data.
        self.defaults = dict

    def value(self):
        request = Request.stack[-1]
        if self.name not in request.whole:
            request.data[self.name] = {**self.defaults(), **ask("items", self.name), **request.data[self.name]}
            request.whole.add(self.name)
        return request.data[self.name]

    def __getitem__(self, key):
        request = Request.stack[-1]
        known = request.data[self.name]
        if key not in known and self.name not in request.whole:
            for item in ask("item", self.name, key):
                known[key] = item
        return known[key] if key in known else self.defaults()[key]

    def __setitem__(self, key, item):
        Request.stack[-1].data[self.name][key] = item

    def __delitem__(self, key):
        del self.value()[key]

    def __iter__(self):
        return iter(self.value())

    def __len__(self):
        return len(self.value())

    def __repr__(self):
        return repr(self.value())

    def copy(self):
        return self.value().copy()

    __copy__ = copy

    def __deepcopy__(self, memo):
        import copy

        return copy.deepcopy(self.value(), memo)


class Unavailable(KeyError):
    """No module gives a function. The cause, if any, is why one failed to load."""

    def __init__(self, name, reason):
        super().__init__(name)
        self.name, self.reason = name, reason

    def __str__(self):
        return f"{self.name} is not available: {self.reason}"


class Declined(Exception):
    """A module's __virtual__ has refused."""


class Shelf:
    """The formulas' own modules, whose functions win over gosalt's."""

    yields_to_gosalt = False

    def candidates(self, kind, name):
        return ask("candidates", kind, name)

    def import_module(self, kind, stem, path):
        module = types.ModuleType(f"salt.loaded.ext.{kind}.{stem}")
        folder = os.path.dirname(os.path.abspath(path))
        if path.endswith("/__init__.py"):
            module.__path__, module.__package__ = [folder], module.__name__
            folder = os.path.dirname(folder)
        sys.modules[module.__name__] = module
        importlib.invalidate_caches()
        sys.path.append(folder)
        try:
            execute(module, path, ask("source", kind, path))
        finally:
            sys.path.remove(folder)
        return module


shelf = Shelf()


class Functions(abc.Mapping):
    """__salt__ or __states__: the shelf's functions and gosalt's."""

    def __init__(self, kind):
        self._kind = kind

    def own(self, name):
        prefix, _, function = name.partition(".")
        reason, cause = "no module defines it", None
        for stem, path in shelf.candidates(self._kind, name):
            try:
                module = load(self._kind, stem, path)
            except Declined as refusal:
                reason = str(refusal)
            except (Exception, SystemExit) as fault:
                reason, cause = f"{type(fault).__name__}: {fault}", fault
            else:
                if module.name == prefix and function in module.functions:
                    return module.functions[function]
        raise Unavailable(name, reason) from cause

    def lack(self, name):
        """Returns why gosalt has no such function, or None."""
        try:
            ask("find", self._kind, name)
        except errors.CommandExecutionError as lack:
            return str(lack)
        return None

    def __getitem__(self, name):
        if not shelf.yields_to_gosalt or self.lack(name):
            try:
                return self.own(name)
            except Unavailable as missing:
                lack = self.lack(name)
                if lack:
                    if not shelf.candidates(self._kind, name):
                        missing.reason = lack
                    raise
        return lambda *positional, **keywords: ask("call", self._kind, name, positional, without_private(keywords))

    def __getattr__(self, prefix):
        if prefix.startswith("_"):
            raise AttributeError(prefix)
        return Family(self, prefix)

    def __iter__(self):
        return (name for name in sorted(set(ask("names", self._kind))) if name in self)

    def __len__(self):
        return sum(1 for _ in self)

    def __bool__(self):
        return True


class Family:
    """The middle of __salt__.cmd.run."""

    def __init__(self, functions, prefix):
        self._functions, self._prefix = functions, prefix

    def __getattr__(self, name):
        try:
            return self._functions[f"{self._prefix}.{name}"]
        except Unavailable as missing:
            raise AttributeError(str(missing)) from None


def without_private(keywords):
    return {key: item for key, item in keywords.items() if not key.startswith("__")}


INJECTED = {
    "__salt__": Functions("modules"),
    "__states__": Functions("states"),
    "__opts__": Data("opts"),
    "__grains__": Data("grains"),
    "__pillar__": Data("pillar"),
    "__low__": Data("low"),
    "__context__": {},
}

loaded = {}
# own_files are the files in which gosalt can place a fault.
own_files = set()


def execute(module, path, text):
    own_files.add(path)
    linecache.cache[path] = len(text), None, text.splitlines(True), path
    module.__file__ = path
    exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    # These replace a module's own placeholders, such as `__salt__ = {}`.
    vars(module).update(INJECTED)


def load(kind, stem, path):
    failed = Request.stack[-1].failed
    if path in failed:
        raise failed[path]
    if path not in loaded:
        # A module may ask for its own functions while it loads.
        loaded[path] = types.SimpleNamespace(name=None, functions={})
        try:
            module = shelf.import_module(kind, stem, path)
            if isinstance(vars(module).get("__init__"), types.FunctionType):
                vars(module)["__init__"](INJECTED["__opts__"])
            loaded[path] = types.SimpleNamespace(name=virtual_name(module, stem), functions=functions_of(module))
        except BaseException as fault:
            del loaded[path]
            failed[path] = fault
            raise
    return loaded[path]


def virtual_name(module, stem):
    if not hasattr(module, "__virtual__"):
        return stem
    answer, reason = module.__virtual__(), None
    if isinstance(answer, tuple):
        answer, reason = answer
    if not answer:
        raise Declined(reason or f"__virtual__ of {stem} returned {answer}")
    return answer if isinstance(answer, str) else getattr(module, "__virtualname__", stem)


def functions_of(module):
    aliases = getattr(module, "__func_alias__", {})
    return {
        aliases.get(name, name): getattr(module, name)
        for name in getattr(module, "__load__", dir(module))
        if not name.startswith("_") and isinstance(getattr(module, name), (types.FunctionType, functools.partial))
    }
