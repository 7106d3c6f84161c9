"""Small stand-ins for the parts of the package salt that formulas import."""
import collections
import functools
import importlib
import importlib.machinery
import io
import json
import logging
import os
import re
import sys
import types

from gosalt import differ, errors, loader

SALT, OPTS, GRAINS = (loader.INJECTED[name] for name in ("__salt__", "__opts__", "__grains__"))


def later(module, name):
    """Returns a function of a module that is imported only when it is called."""
    return lambda *positional, **keywords: getattr(importlib.import_module(module), name)(*positional, **keywords)


def builtin(name):
    return lambda *positional, **keywords: SALT[name](*positional, **keywords)


def fopen(path, mode="r", *positional, **keywords):
    if "b" not in mode:
        keywords.setdefault("encoding", "utf-8")
    return open(path, mode, *positional, **keywords)


def mkstemp(*positional, **keywords):
    descriptor, path = later("tempfile", "mkstemp")(*positional, **keywords)
    os.close(descriptor)
    return path


def remove(path):
    if os.path.lexists(path):
        os.remove(path)


def normalize_mode(mode):
    return None if mode is None else str(mode).strip("'\"").replace("o", "").lstrip("0").rjust(4, "0")


def parse_function(text):
    """Cuts `name(a, b=c)` into its name and arguments, as text."""
    call = re.fullmatch(r"\s*([^(\s]+)\s*\((.*\))\s*", text, re.S)
    positional, keywords, key, word, depth = [], {}, None, "", 0
    for token in later("shlex", "shlex")(call[2], posix=True) if call else ():
        if depth or token not in (",", ")", "="):
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            word += token
        elif token == "=":
            key, word = word, ""
        else:
            if key:
                keywords[key] = word
            elif word:
                positional.append(word)
            if token == ")":
                return call[1], positional, keywords
            key, word = None, ""
    return None, None, None


def which(name=None):
    search = os.environ.get("PATH", "") + ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    return later("shutil", "which")(name, path=search) if name else None


def which_bin(names):
    return next(filter(None, map(which, names)), None)


def to_str(text, encoding=None, errors="strict"):
    return text if isinstance(text, str) else text.decode(encoding or "utf-8", errors)


def to_bytes(text, encoding=None, errors="strict"):
    return text.encode(encoding or "utf-8", errors) if isinstance(text, str) else bytes(text)


def is_true(given=None):
    for number in int, float:
        try:
            return number(given) > 0
        except (TypeError, ValueError):
            pass
    return given.lower() == "true" if isinstance(given, str) else bool(given)


def traverse(data, key, default=None, delimiter=":"):
    for step in key.split(delimiter):
        try:
            if not isinstance(data, list):
                data = data[step]
            elif re.fullmatch(r"-?\d+", step):
                data = data[int(step)]
            else:
                data = [item[step] for item in data if isinstance(item, dict) and step in item][0]
        except (LookupError, TypeError):
            return default
    return data


def update(dest, upd, recursive_update=True, merge_lists=False):
    for key, item in upd.items():
        old = dest.get(key)
        if recursive_update and isinstance(old, dict) and isinstance(item, collections.abc.Mapping):
            update(old, item, merge_lists=merge_lists)
        elif merge_lists and isinstance(old, list) and isinstance(item, list):
            dest[key] = old + [member for member in item if member not in old]
        else:
            dest[key] = item
    return dest


def gen_mac(prefix="AC:DE:48"):
    return ":".join([prefix, *(f"{byte:02X}" for byte in os.urandom(3))])


def in_subnet(cidr, addr=None):
    if addr is None:
        return SALT["network.in_subnet"](cidr)
    try:
        network = later("ipaddress", "ip_network")(cidr)
    except ValueError:
        return False
    addresses = addr if isinstance(addr, (list, tuple)) else [addr]
    return any(later("ipaddress", "ip_address")(address) in network for address in addresses)


def mac2eui64(mac, prefix=None):
    octets = bytearray.fromhex(re.sub("[.:-]", "", mac))
    octets[0] |= 2
    octets[3:3] = b"\xff\xfe"
    if prefix is None:
        return ":".join(octets[i : i + 2].hex() for i in range(0, 8, 2))
    try:
        network = later("ipaddress", "ip_network")(prefix, strict=False)
        return f"{network[int(octets.hex(), 16)]}/{network.prefixlen}"
    except (ValueError, IndexError):
        return None


def is_address(version, text):
    try:
        later("ipaddress", f"IPv{version}Interface")(text)
    except ValueError:
        return False
    return True


def minion_config(path, *_, **__):
    if path not in (OPTS.get("conf_file"), "/etc/salt/minion"):
        raise NotImplementedError("salt.config.minion_config of another node's file is not supported by gosalt")
    return OPTS.copy()


def raw_mod(opts, name, functions, mod="modules"):
    names = {full for full in loader.ask("names", mod) if full.startswith(name + ".")}
    return {full: SALT[full] for full in names if full in SALT}


def matchers(opts, *_, **__):
    def matcher(kind):
        def match(tgt, opts=opts, minion_id=None):
            return SALT["match." + kind](tgt, minion_id=minion_id or opts.get("id"))

        return match

    found = {f"{kind}_match.match": matcher(kind) for kind in ("compound", "glob", "list", "pcre")}
    found.update({f"{kind}_match.match": builtin("match." + kind) for kind in ("grain", "grain_pcre", "ipcidr", "pillar", "pillar_pcre")})
    return found


def renderers(*_, **__):
    """Each takes text or a file. As in Salt, jinja gives a file, and gpg also takes data."""

    def run(name, source, saltenv=None, sls="", **variables):
        source = source.read() if hasattr(source, "read") else source
        if name == "gpg" and not isinstance(source, str):
            return run("json|gpg", json.dumps(source))
        variables = {**(variables.pop("context", None) or {}), **variables}
        variables.pop("argline", None)
        result = SALT["slsutil.renderer"](string=source, default_renderer=name, **variables) if source else source
        return io.StringIO(result) if name == "jinja" else result

    return {name: functools.partial(run, name) for name in ("jinja", "yaml", "json", "gpg")}


def serializer(name):
    def deserialize(source, **options):
        return SALT["slsutil.deserialize"](name, to_str(source.read() if hasattr(source, "read") else source), **options)

    return dict(serialize=lambda obj, **options: SALT["slsutil.serialize"](name, obj, **options), deserialize=deserialize, available=True)


def with_metaclass(meta, *bases):
    return meta("Base", bases or (object,), {})


def parts():
    files = dict(fopen=fopen, mkstemp=mkstemp, copyfile=later("shutil", "copyfile"), remove=remove, normalize_mode=normalize_mode)
    path = dict(which=which, which_bin=which_bin)
    text = dict(to_str=to_str, to_unicode=to_str, to_bytes=to_bytes)
    data = dict(is_true=is_true, traverse_dict=traverse, traverse_dict_and_list=traverse, compare_dicts=differ.compare_dicts)
    clean = dict(clean_kwargs=lambda **keywords: loader.without_private(keywords))
    platform = {f"is_{name}": lambda: False for name in ("windows", "darwin", "freebsd", "openbsd", "netbsd", "sunos", "aix", "proxy")}
    platform["is_linux"] = lambda: True
    return {
        "salt.exceptions": {name: item for name, item in vars(errors).items() if isinstance(item, type)},
        "salt.config": dict(minion_config=minion_config),
        "salt.loader": dict(
            raw_mod=raw_mod, minion_mods=lambda *_, **__: SALT, grains=lambda *_, **__: GRAINS.copy(),
            utils=lambda *_, **__: Utils(), matchers=matchers, render=renderers,
        ),
        "salt._compat": {},
        **{"salt.serializers." + name: serializer(name) for name in ("yaml", "json", "toml", "configparser")},
        "salt.version": dict(__version__="3006.0", __version_info__=(3006, 0)),
        "salt.syspaths": dict(ROOT_DIR="/", CONFIG_DIR="/etc/salt", CACHE_DIR="/var/cache/salt"),
        "salt.modules.cmdmod": {
            "_run_quiet": builtin("cmd.run"),
            "_run_all_quiet": builtin("cmd.run_all"),
            **{name: builtin("cmd." + name) for name in ("run", "run_all", "run_stdout", "retcode", "shell")},
        },
        # Releases before 2018.3 kept these at the top, and older formulas still look there.
        "salt.utils": {**files, **path, **text, **data, **clean, **platform, "gen_mac": gen_mac},
        "salt.utils.args": dict(clean, shlex_split=later("shlex", "split"), parse_function=parse_function),
        "salt.utils.data": data,
        "salt.utils.decorators": dict(memoize=functools.lru_cache(None)),
        "salt.utils.dictdiffer": dict(
            diff=differ.DictDiffer, DictDiffer=differ.DictDiffer, deep_diff=differ.deep_diff,
            recursive_diff=differ.RecursiveDictDiffer, RecursiveDictDiffer=differ.RecursiveDictDiffer,
        ),
        "salt.utils.dictupdate": dict(update=update, merge=builtin("slsutil.merge")),
        "salt.utils.files": files,
        "salt.utils.http": dict(query=builtin("http.query")),
        "salt.utils.json": {name: getattr(json, name) for name in ("dump", "dumps", "load", "loads")},
        "salt.utils.network": dict(
            gen_mac=gen_mac, in_subnet=in_subnet, mac2eui64=mac2eui64,
            **{name: builtin("network." + name) for name in ("interfaces", "ip_addrs", "ip_addrs6")},
        ),
        "salt.utils.odict": dict(OrderedDict=collections.OrderedDict),
        "salt.utils.path": dict(path, join=os.path.join),
        "salt.utils.platform": platform,
        "salt.utils.stringutils": text,
        "salt.utils.validate.net": dict(
            mac=lambda text: bool(re.fullmatch(r"[0-9a-f]{1,2}([:-])([0-9a-f]{1,2}\1){4}[0-9a-f]{1,2}", text, re.I)),
            ipv4_addr=functools.partial(is_address, 4),
            ipv6_addr=functools.partial(is_address, 6),
        ),
        "salt.utils.yaml": dict(
            safe_load=later("yaml", "safe_load"), load=later("yaml", "safe_load"),
            safe_dump=later("yaml", "safe_dump"), dump=later("yaml", "dump"),
        ),
        "salt.ext.six": dict(
            text, PY2=False, PY3=True, string_types=(str,), integer_types=(int,), text_type=str, binary_type=bytes,
            iteritems=lambda mapping: iter(mapping.items()), iterkeys=iter, itervalues=lambda mapping: iter(mapping.values()),
            ensure_str=to_str, ensure_text=to_str, ensure_binary=to_bytes, u=str, b=lambda text: text.encode("latin-1"),
            StringIO=io.StringIO, BytesIO=io.BytesIO, with_metaclass=with_metaclass,
        ),
        "salt.ext.six.moves": dict(
            range=range, xrange=range, zip=zip, map=map, filter=filter, reduce=functools.reduce, input=input,
            StringIO=io.StringIO, cStringIO=io.StringIO, shlex_quote=later("shlex", "quote"),
        ),
    }


# The modules that the standard library has.
MOVED = {
    "salt._compat.ipaddress": "ipaddress",
    "salt.ext.ipaddress": "ipaddress",
    **{"salt.ext.six.moves." + name: name for name in "configparser queue urllib urllib.error urllib.parse urllib.request".split()},
}


class StandIn(types.ModuleType):
    """Any part of salt can be imported, so that a module loses only the functions that use what is missing."""

    def __getattr__(self, name):
        full = f"{self.__name__}.{name}"
        if not name.startswith("__") and any((known + ".").startswith(full + ".") for known in (*FINDER.parts, *MOVED)):
            return importlib.import_module(full)
        package, _, family = self.__name__.rpartition(".")
        if package == "salt.modules" and not name.startswith("_") and not SALT.lack(f"{family}.{name}"):
            # Not through __salt__, since a module that replaces one of Salt's imports the original.
            return lambda *positional, **keywords: loader.ask("original", "modules", f"{family}.{name}", positional, keywords)
        raise AttributeError(f"{full} is not supported by gosalt")


class Finder:
    parts = parts()

    def find_spec(self, name, path=None, target=None):
        parent = name.rpartition(".")[0]
        if name.partition(".")[0] != "salt" or parent.startswith("salt.loaded.ext."):
            return None
        # `from salt.utils.files import x` tries x as a module too, and must fail.
        if parent in self.parts and parent != "salt.utils" and name not in self.parts and name not in MOVED:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return StandIn(spec.name)

    def exec_module(self, module):
        name = module.__name__
        vars(module).update(self.parts.get(name, {}))
        if name in MOVED:
            if MOVED[name] == "urllib":
                importlib.import_module("urllib.request")
            sys.modules[name] = importlib.import_module(MOVED[name])


class Utils:
    """__utils__: the modules of _utils, then the stand-ins."""

    def __getitem__(self, name):
        module, _, function = name.partition(".")
        try:
            return loader.Functions("utils").own(name)
        except loader.Unavailable:
            if function in FINDER.parts.get("salt.utils." + module, ()):
                return FINDER.parts["salt.utils." + module][function]
            if loader.shelf.candidates("utils", name):
                raise
        raise KeyError(f"__utils__['{name}'] is not supported by gosalt")

    def get(self, name, default=None):
        try:
            return self[name]
        except KeyError:
            return default

    def __contains__(self, name):
        return self.get(name) is not None


FINDER = Finder()


def install():
    sys.meta_path.insert(0, FINDER)
