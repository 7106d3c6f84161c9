"""What gosalt may ask for."""
import builtins
import logging
import os
import sys
import traceback
import types

from gosalt import imports, installed, loader, objects, pyobjects, standins, wire
from gosalt.link import ask, link
from gosalt.loader import INJECTED, Request

SALT, STATES = INJECTED["__salt__"], INJECTED["__states__"]
log = logging.getLogger("gosalt")
initialised_states = set()


def load(kind, name):
    loader.Functions(kind).own(name)


def describe(kind, name):
    import inspect

    function, parameters = loader.Functions(kind).own(name), {}
    for each in inspect.signature(function).parameters.values():
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        parameters[stars + each.name] = None if each.default is each.empty else repr(each.default)
    return {"doc": inspect.getdoc(function) or "", "parameters": parameters}


def call(name, positional, keywords):
    return SALT.own(name)(*positional, **keywords)


def query(name, positional, keywords):
    """A call whose objects a template gets."""
    return call(name, positional, keywords)


def ext_pillar(name, minion_id, pillar, given):
    """Also returns what the function has set and removed in the pillar that it was given."""
    import copy

    function, before = loader.Functions("pillar").own(name + ".ext_pillar"), copy.deepcopy(pillar)
    if isinstance(given, dict):
        result = function(minion_id, pillar, **given)
    else:
        result = function(minion_id, pillar, *(given if isinstance(given, list) else [given]))
    changed = {key: item for key, item in pillar.items() if key not in before or before[key] != item}
    return {"result": result or {}, "changed": changed, "removed": [key for key in before if key not in pillar]}


def state(name, arguments, low):
    import inspect

    function = STATES.own(name)
    Request.stack[-1].data["low"] = low
    initialise(low)
    parameters = inspect.signature(function).parameters
    keywords = {key: item for key, item in low.items() if key in parameters}
    if name.endswith(".mod_watch"):
        # It gets what it asks for of the watching state's arguments.
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            keywords.update(arguments, sfun=low["sfun"])
    else:
        keywords.update(arguments)
    return function(**keywords)


def initialise(low):
    """Calls the module's mod_init before each state, until it returns true."""
    if low["state"] not in initialised_states:
        try:
            mod_init = STATES.own(low["state"] + ".mod_init")
        except loader.Unavailable:
            mod_init = bool
        if mod_init(low):
            initialised_states.add(low["state"])


def render(path, text, variables):
    module = types.ModuleType("template")
    names = {name: INJECTED[f"__{name}__"] for name in ("salt", "grains", "pillar", "opts")}
    names.update(variables, saltenv=builtins.__env__, __sls__=variables.get("sls", ""), context=variables)
    vars(module).update(names)
    loader.execute(module, path, text)
    if not callable(getattr(module, "run", None)):
        raise NameError("a Python template must define the function run")
    return module.run()


def grains(modules):
    import inspect

    found = {}
    for stem, path in modules:
        functions = {}
        try:
            functions = loader.load("grains", stem, path).functions
        except loader.Declined:
            pass
        except (Exception, SystemExit) as fault:
            log.error("cannot load the grains of %s\n%s", path, trace(fault)[0].rstrip())
        for name, function in functions.items():
            if not getattr(function, "__module__", "").startswith("salt.loaded."):
                continue
            try:
                offered = {"grains": INJECTED["__grains__"], "proxy": None}
                parameters = inspect.signature(function).parameters
                answer = function(**{key: item for key, item in offered.items() if key in parameters})
                if isinstance(answer, dict):
                    found.update(answer)
                    INJECTED["__grains__"].update(answer)
            except (Exception, SystemExit) as fault:
                log.error("the grain function %s.%s failed\n%s", stem, name, trace(fault)[0].rstrip())
    return found


def trace(fault):
    """Returns a traceback without the runtime's frames, and its last file and line in a formula."""
    frames = [frame for frame in traceback.extract_tb(fault.__traceback__) if not frame.filename.startswith(("<gosalt>", "<frozen"))]
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(fault, SyntaxError):
        places.append((fault.filename, fault.lineno))
    file, line = next((place for place in reversed(places) if place[0] in loader.own_files), ("", 0))
    if not places:
        return "", file, line
    lines = ["Traceback (most recent call last):\n", *traceback.format_list(frames), *traceback.format_exception_only(type(fault), fault)]
    return "".join(lines), file, line


def denied(fault):
    """Whether a fault follows from what a sandbox refuses. Without a socket, no name resolves either."""
    seen = []
    while fault is not None and fault not in seen:
        seen.append(fault)
        fault = fault.__cause__ or fault.__context__
    return any(isinstance(each, PermissionError) or type(each).__name__ in ("gaierror", "herror") for each in seen)


OPERATIONS = {
    operation.__name__: operation
    for operation in (load, describe, call, query, ext_pillar, state, render, grains, objects.use, installed.offer, pyobjects.pyobjects)
}


def handle(operation, saltenv, operands):
    with Request(saltenv):
        try:
            return wire.dumps(("result", OPERATIONS[operation](*operands)), keep=operation in ("query", "use"))
        except BaseException as fault:
            if isinstance(fault, loader.Unavailable) and not trace(fault)[0]:
                return wire.dumps(("failure", fault.reason, *trace(fault.__cause__ or fault), denied(fault), fault.name))
            return wire.dumps(("failure", f"{type(fault).__name__}: {fault}", *trace(fault), denied(fault)))


class Forwarder(logging.Handler):
    """Sends records to gosalt's log, which masks secrets."""

    def createLock(self):
        self.lock = None  # the link has its own, and two could be taken in either order

    def handle(self, record):
        try:
            ask("log", record.levelname, self.format(record))
        except Exception:
            self.handleError(record)


def main(incoming):
    for descriptor in 3, 4:
        os.set_inheritable(descriptor, False)
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")
    # As builtins they reach the files that a module imports, too.
    vars(builtins).update(INJECTED, __utils__=standins.Utils())
    logging.Logger.trace = logging.Logger.garbage = logging.Logger.debug
    if sys.argv[1:] != ["installed"]:
        standins.install()
        imports.install()
    elif not installed.install():
        standins.install()
    logging.basicConfig(level=logging.DEBUG, format="%(message)s", handlers=[Forwarder()])
    link.open(incoming, open(4, "wb"), handle)
    link.serve(outermost=True)
