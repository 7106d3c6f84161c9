"""The modules of Salt and of its extensions, for the functions that gosalt lacks.

They run in a child of their own, where the package salt is the real one if there is any.
"""
import functools
import importlib
import importlib.util
import os
import re
import sys

from gosalt import loader


def package_folders(name):
    spec = importlib.util.find_spec(name)
    return list(spec and spec.submodule_search_locations or ())


@functools.lru_cache(None)
def salt_folder():
    """A tree's own folder of that name is not Salt."""
    return next((folder for folder in package_folders("salt") if os.path.isdir(folder + "/states")), None)


def packages():
    """Yields names and folders. An extension comes first, since it has taken its modules over from Salt."""
    importlib.invalidate_caches()
    for folder in package_folders("saltext"):
        for name in sorted(os.listdir(folder)):
            yield "saltext." + name, os.path.join(folder, name)
    if salt_folder():
        yield "salt", salt_folder()


def read(path):
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def virtual_names(text):
    lines = re.findall(r"\n__virtualname__ *=.*", text)
    for body in re.findall(r"\ndef __virtual__\(.*(?:\n(?:[ \t].*)?)*", text):
        lines += re.findall(r"return .*", body)
    return re.findall(r"""['"](\w+)['"]""", " ".join(lines))


@functools.lru_cache(None)
def index(folder):
    """Maps each name that a module may take to stems and files."""
    found = {}
    for member in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        stem, extension = os.path.splitext(member)
        path = os.path.join(folder, member) + ("" if extension else "/__init__.py")
        if not stem.startswith("_") and path.endswith(".py") and os.path.isfile(path):
            for name in {stem, *virtual_names(read(path))}:
                found.setdefault(name, []).append((stem, path))
    return found


class Shelf:
    """Takes the place of loader.Shelf."""

    yields_to_gosalt = True
    names = {}

    def candidates(self, kind, name):
        found = []
        for package, folder in packages():
            for stem, path in index(os.path.join(folder, kind)).get(name.partition(".")[0], ()):
                self.names[path] = f"{package}.{kind}.{stem}"
                found.append((stem, path))
        return found

    def import_module(self, kind, stem, path):
        # One that has declined may find its library now.
        sys.modules.pop(self.names[path], None)
        module = importlib.import_module(self.names[path])
        vars(module).update(loader.INJECTED)
        return module


def defines(text, function):
    return bool(re.search(r"""^(?:def {0}\(|{0} =)|__func_alias__ =[^}}]*['"]{0}['"]""".format(re.escape(function)), text, re.M))


def offer(kind, name):
    """Says from the text alone who has a function, or a module. It may load only once a state has installed something."""
    shelf, function = loader.shelf, name.partition(".")[2]
    texts = {path: read(path) for _, path in shelf.candidates(kind, name)}
    for path, text in texts.items():
        if not function or defines(text, function):
            package = shelf.names[path].rsplit(".", 2)[0]
            return {"package": package, "watches": any(defines(other, "mod_watch") for other in texts.values())}
    return None


@functools.lru_cache(None)
def default_opts():
    return importlib.import_module("salt.config").DEFAULT_MINION_OPTS


def install():
    """Reports whether there is a real Salt."""
    loader.shelf = Shelf()
    if salt_folder():
        loader.INJECTED["__opts__"].defaults = default_opts
    return bool(salt_folder())
