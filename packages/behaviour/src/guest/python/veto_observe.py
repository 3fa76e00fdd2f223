"""What a caller can see of a value."""

import collections.abc
import itertools

from veto_stand_ins import Stub
from veto_values import describe, is_data, is_enum, is_function, without_addresses

MAX_YIELDS = 50


def members_of(value):
    return [name for name in dir(value) if not name.startswith("_")]


def observe(top, is_own):
    """`is_own(type)` tells the classes of the tree from those of libraries."""
    # A property may make a new object of its own class, whose properties would do so again, without end.
    computing = set()

    def member_of(value, key, inner):
        kind = type(value)
        if not isinstance(getattr(kind, key, None), property):
            return read(lambda: getattr(value, key), inner)
        if kind in computing:
            return read(lambda: getattr(value, key), lambda it: type(it).__name__ if is_own(type(it)) else inner(it))
        computing.add(kind)
        try:
            return read(lambda: getattr(value, key), inner)
        finally:
            computing.discard(kind)

    def special(value, inner):
        if isinstance(value, Stub):
            return {"kind": "stub", "text": repr(value)}
        if is_enum(value):
            return {"kind": "pickle", "text": str(value)}
        if isinstance(value, type):
            return {"kind": "function", "text": value.__name__}
        if is_function(value) and value is not top:
            return {"kind": "function"}
        if isinstance(value, (collections.abc.Iterator, collections.abc.MappingView, collections.deque)):
            return inner(list(itertools.islice(value, MAX_YIELDS)))
        if is_data(value):
            return None
        if isinstance(value, (str, int, float)):
            return inner(next(kind for kind in (str, int, float) if isinstance(value, kind))(value))
        if not is_function(value) and not is_own(type(value)):
            return {"kind": "instance", "text": type(value).__name__, "keys": ["repr"], "items": [foreign(value)]}
        keys = members_of(value)
        items = [member_of(value, key, inner) for key in keys]
        if isinstance(value, collections.abc.Collection):
            keys.append("[...]")
            items.append(read(lambda: contents_of(value), inner))
        name = "function" if is_function(value) else type(value).__name__
        return {"kind": "instance", "text": name, "keys": keys, "items": items}

    return describe(top, special)


def foreign(value):
    return without_addresses(repr(value))[:500]


def read(get, inner):
    try:
        return inner(get())
    except Exception:
        return {"kind": "failure"}


def contents_of(value):
    """The order of a set's or a mapping's keys is no promise. Reading a cache's values would alter it."""
    contents = list(itertools.islice(value, MAX_YIELDS))
    return set(contents) if isinstance(value, (collections.abc.Mapping, collections.abc.Set)) else contents
