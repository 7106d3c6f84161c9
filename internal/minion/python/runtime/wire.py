"""Messages as lines of JSON, in the form that wire.go describes."""
import base64
import datetime
import json
import os
from collections import abc

MAX_DEPTH = 240
MAX_ITEMS = 10_000_000


# kept holds the objects that templates have been given, by their handle.
kept = {}


class Lost(str):
    """The text of an object that another process has."""


def dumps(message, keep=False):
    """With keep, an object of another class travels as a handle, and otherwise as its text."""
    return json.dumps(tag(message, 0, keep), separators=(",", ":")).encode() + b"\n"


def loads(line):
    return json.loads(line, object_hook=untag)


def tag(value, depth, keep):
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, str):
        try:
            value.encode()
            return value
        except UnicodeEncodeError:
            return {"str": base64.b64encode(value.encode("utf-8", "surrogateescape")).decode()}
    if isinstance(value, (bytes, bytearray)):
        return {"bytes": base64.b64encode(value).decode()}
    if isinstance(value, datetime.datetime):
        return {"datetime": value.isoformat(timespec="microseconds")}
    if isinstance(value, datetime.date):
        return {"date": value.isoformat()}
    if isinstance(value, abc.Mapping):
        parts = (part for key, item in value.items() for part in (as_key(key), item))
        return tag_items("dict", parts, depth, keep)
    if isinstance(value, tuple):
        if hasattr(value, "_fields"):
            return tag_items("namedtuple", (list(value._fields), *value), depth, keep)
        return tag_items("tuple", value, depth, keep)
    if isinstance(value, (set, frozenset)):
        return tag_items("set", value, depth, False)
    if isinstance(value, (abc.MutableSequence, range, abc.Iterator, abc.MappingView)):
        return tag_items("list", value, depth, keep)
    if not keep:
        return tag(str(value), depth, False)
    handle = f"{os.getpid()}:{id(value)}"
    kept[handle] = value
    ability = "call" if callable(value) else "iterate" if isinstance(value, abc.Iterable) else ""
    return tag_items("object", (handle, type(value).__name__, str(value), ability), depth, False)


def as_key(key):
    """gosalt cannot hash an object as Python does."""
    if isinstance(key, tuple):
        return tuple(map(as_key, key))
    return key if key is None or isinstance(key, (str, bytes, int, float, datetime.date, frozenset)) else str(key)


def tag_items(name, items, depth, keep):
    if depth > MAX_DEPTH:
        raise ValueError("cannot pass data to gosalt that is nested so deeply, or holds itself")
    tagged = []
    for item in items:
        tagged.append(tag(item, depth + 1, keep))
        if len(tagged) > MAX_ITEMS:
            raise ValueError(f"cannot pass more than {MAX_ITEMS} items to gosalt")
    return {name: tagged}


def untag(tagged):
    ((name, content),) = tagged.items()
    return READERS[name](content)


READERS = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "object": lambda pair: kept.get(pair[0], Lost(pair[1])),
    "dict": lambda flat: dict(zip(flat[::2], flat[1::2])),
    "bytes": base64.b64decode,
    "str": lambda text: base64.b64decode(text).decode("utf-8", "surrogateescape"),
    "date": lambda text: datetime.date.fromisoformat(text),
    "datetime": lambda text: datetime.datetime.fromisoformat(text),
}
