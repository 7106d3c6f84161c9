"""The stand-in for salt.utils.dictdiffer, which states use to work out their changes."""

ABSENT = "<_null_>"


class DictDiffer:
    def __init__(self, current_dict, past_dict):
        self.current_dict, self.past_dict = current_dict, past_dict

    def added(self):
        return self.current_dict.keys() - self.past_dict.keys()

    def removed(self):
        return self.past_dict.keys() - self.current_dict.keys()

    def unchanged(self):
        return {key for key, item in self.past_dict.items() if key in self.current_dict and self.current_dict[key] == item}

    def changed(self):
        return (self.past_dict.keys() & self.current_dict.keys()) - self.unchanged()


def differences(old, new, above=()):
    """Yields the path and both values of each leaf that differs."""
    for key in {**new, **old}:
        before, after = old.get(key, ABSENT), new.get(key, ABSENT)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from differences(before, after, (*above, key))
        elif before != after:
            yield (*above, key), before, after


def nest(leaves):
    root = {}
    for path, item in leaves:
        holder = root
        for key in path[:-1]:
            holder = holder.setdefault(key, {})
        holder[path[-1]] = item
    return root


class RecursiveDictDiffer:
    NONE_VALUE = ABSENT

    def __init__(self, past_dict, current_dict, ignore_missing_keys=True):
        self._leaves = [leaf for leaf in differences(past_dict, current_dict) if leaf[2] != ABSENT or not ignore_missing_keys]
        self.diffs = nest((path, {"new": new, "old": old}) for path, old, new in self._leaves)
        self.old_values = nest((path, old) for path, old, _ in self._leaves)
        self.new_values = nest((path, new) for path, _, new in self._leaves)

    def _paths(self, separator, wanted):
        return sorted(separator.join(map(str, path)) for path, old, new in self._leaves if wanted(old, new))

    def added(self, separator="."):
        return self._paths(separator, lambda old, _: old == ABSENT)

    def removed(self, separator="."):
        return self._paths(separator, lambda _, new: new == ABSENT)

    def changed(self, separator="."):
        return self._paths(separator, lambda *both: ABSENT not in both)


def deep_diff(old, new, ignore=None):
    leaves = [leaf for leaf in differences(old, new) if not set(leaf[0]) & set(ignore or ())]
    sides = {
        "old": nest((path, before) for path, before, _ in leaves if before != ABSENT),
        "new": nest((path, after) for path, _, after in leaves if after != ABSENT),
    }
    return {name: side for name, side in sides.items() if side}


def compare_dicts(old=None, new=None):
    old, new = old or {}, new or {}
    return {
        key: {"old": old.get(key, ""), "new": new.get(key, "")}
        for key in {**old, **new}
        if old.get(key, ABSENT) != new.get(key, ABSENT)
    }
