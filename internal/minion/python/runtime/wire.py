"""Messages as lines of JSON, in the form that wire.go describes."""
import base64
import datetime
import json
from collections import abc

MAX_DEPTH = 240
MAX_ITEMS = 10_000_000


def dumps(message):
    return json.dumps(tag(message, 0), separators=(",", ":")).encode() + b"\n"


def loads(line):
    return json.loads(line, object_hook=untag)


def tag(value, depth):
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
        return tag_items("dict", (part for pair in value.items() for part in pair), depth)
    if isinstance(value, tuple):
        return tag_items("tuple", value, depth)
    if isinstance(value, (set, frozenset)):
        return tag_items("set", value, depth)
    if isinstance(value, (abc.MutableSequence, range, abc.Iterator, abc.MappingView)):
        return tag_items("list", value, depth)
    return tag(str(value), depth)


def tag_items(name, items, depth):
    if depth > MAX_DEPTH:
        raise ValueError("cannot pass data to gosalt that is nested so deeply, or holds itself")
    tagged = []
    for item in items:
        tagged.append(tag(item, depth + 1))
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
    "dict": lambda flat: dict(zip(flat[::2], flat[1::2])),
    "bytes": base64.b64decode,
    "str": lambda text: base64.b64decode(text).decode("utf-8", "surrogateescape"),
    "date": lambda text: datetime.date.fromisoformat(text),
    "datetime": lambda text: datetime.datetime.fromisoformat(text),
}
