"""The renderer pyobjects: Python whose calls, such as File.managed(...), declare states."""
import contextlib
import os
import re
import types

from gosalt import loader

SALT = loader.INJECTED["__salt__"]
REQUISITE = re.compile(r"(listen|onchanges|onfail|prereq|require|use|watch)(_in|_any|_all)?")
IMPORT = re.compile(r"^([ \t]*)(?:import[ \t]+(salt://\S+)|from[ \t]+(salt://\S+)[ \t]+import[ \t]+([^#\n]*)).*", re.M)


class Extension(str):
    """The ID of a state that another SLS declares."""


class Reference(contextlib.AbstractContextManager):
    """Names a state. The states within `with` get it as a requisite."""

    def __init__(self, sheet, module, name, requisite="require"):
        self.sheet, self.requisite, self.target = sheet, requisite, {module: name}

    def __enter__(self):
        self.sheet.around.append(self)

    def __exit__(self, *_):
        self.sheet.around.pop()


class Family:
    def __init__(self, sheet, module):
        self._sheet, self._module = sheet, module

    def __call__(self, id_, requisite="require"):
        return Reference(self._sheet, self._module, id_, requisite)

    def __getattr__(self, function):
        if function.startswith("_"):
            raise AttributeError(function)

        def declare(id_, **arguments):
            self._sheet.add(id_, f"{self._module}.{function}", arguments)
            return self(id_)

        return declare


class Sheet:
    """The states of one file."""

    def __init__(self):
        self.data, self.around = {}, []

    def include(self, *names):
        self.data.setdefault("include", []).extend(names)

    def add(self, name, function, arguments):
        holder = self.data.setdefault("extend", {}) if isinstance(name, Extension) else self.data
        if function in holder.setdefault(name, {}):
            raise ValueError(f"{function} is declared twice for the ID {name}")
        for key in filter(REQUISITE.fullmatch, arguments):
            given = arguments[key] if isinstance(arguments[key], (list, tuple)) else [arguments[key]]
            arguments[key] = [getattr(item, "target", item) for item in given]
        for outer in self.around:
            arguments.setdefault(outer.requisite, []).append(outer.target)
        holder[name][function] = [{key: arguments[key]} for key in sorted(arguments)]


class Map:
    """Takes the attributes of each inner class that is named after a grain's value, and then the pillar's."""

    def __init_subclass__(cls):
        priority = list(getattr(cls, "priority", ()))
        choices = [
            (getattr(inner, "__grain__", "os_family"), getattr(inner, "__match__", name), inner)
            for name, inner in vars(cls).items()
            if isinstance(inner, type) and not name.startswith("_")
        ]
        choices.sort(key=lambda choice: (priority + [choice[0]]).index(choice[0]))
        chosen = {}
        for grain, wanted, inner in choices:
            if SALT["grains.get"](grain) == wanted:
                chosen.update({name: item for name, item in vars(inner).items() if not name.startswith("_")})
        if hasattr(cls, "merge"):
            chosen.update(SALT["pillar.get"](cls.merge) or {})
        for name, item in chosen.items():
            setattr(cls, name, item)


def run(path, text, sls, families):
    """Returns the file's states and its module. Those that an imported file declares do not count."""
    sheet, module = Sheet(), types.ModuleType("template")

    def take(url, wanted):
        source = SALT["cp.get_file_str"](url)
        if not isinstance(source, str):
            raise ImportError(f"cannot find {url}")
        imported = run(url, source, sls, families)[1]
        if wanted is None:
            setattr(module, os.path.splitext(os.path.basename(url))[0], imported)
            return
        for words in map(str.split, wanted.split(",")):
            setattr(module, words[-1], getattr(imported, words[0]))

    vars(module).update({name.title().replace("_", ""): Family(sheet, name) for name in families})
    vars(module).update({name: SALT[name + ".get"] for name in ("pillar", "grains", "mine", "config")})
    vars(module).update(include=sheet.include, extend=Extension, Map=Map, salt=SALT, __sls__=sls, __take__=take)
    # Each import stays one line, so that faults keep their place.
    loader.execute(module, path, IMPORT.sub(lambda line: f"{line[1]}__take__({line[2] or line[3]!r}, {line[4]!r})", text))
    return sheet.data, module


def pyobjects(path, text, sls, families):
    return run(path, text, sls, families)[0]
