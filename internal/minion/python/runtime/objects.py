"""What a template may do with an object that a function has returned."""
import itertools
import operator

from gosalt import wire

BATCH = 256
# A length must fit gosalt's integers, which that of an IPv6 network need not.
MAX_LENGTH = 2**62


def attribute(owner, name):
    if name.startswith("_"):
        raise AttributeError(f"a template cannot read the private attribute {name}")
    try:
        return getattr(owner, name)
    except AttributeError as missing:
        try:
            return owner[name]
        except (TypeError, LookupError, ValueError):
            raise missing from None


def length(owner):
    if hasattr(owner, "num_addresses"):
        return min(owner.num_addresses, MAX_LENGTH)
    return len(owner) if hasattr(owner, "__len__") else sum(1 for _ in itertools.islice(owner, wire.MAX_ITEMS))


def item(owner, index):
    """gosalt has added the length to a negative index, which must be undone if that was cut short."""
    return owner[index - MAX_LENGTH if index > MAX_LENGTH // 2 else index]


class Cursor:
    def __init__(self, owner):
        self.rest = iter(owner)

    def next(self):
        return list(itertools.islice(self.rest, BATCH))


ACTIONS = {
    "attribute": attribute,
    "bool": bool,
    "call": lambda function, positional, keywords: function(*positional, **keywords),
    "contains": operator.contains,
    "equal": lambda one, other: bool(one == other),
    "item": item,
    "iterate": Cursor,
    "len": length,
    "next": Cursor.next,
    "repr": repr,
    "str": str,
}


def use(action, owner, operands):
    if isinstance(owner, wire.Lost):
        raise LookupError("the Python process that had the object has ended")
    return ACTIONS[action](owner, *operands)
