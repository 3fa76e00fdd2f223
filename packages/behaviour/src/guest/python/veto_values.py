"""Writes values down as JSON, in the form that ../protocol.ts describes."""

import base64
import datetime
import decimal
import enum
import json
import pickle
import re
import sys
import types

FOLDER = ".veto-compare"
UNKNOWN = {"kind": "unknown"}
MAX_DEPTH, MAX_NODES, MAX_CHARS = 8, 2000, 20000
PICKLED = ("datetime", "fractions", "pathlib", "uuid", "re", "ipaddress", "zoneinfo", "operator", "_operator")
SEQUENCES = {list: "list", tuple: "tuple", set: "set", frozenset: "set"}


def describe(top, special):
    """`special(value, inner)` describes what is more than plain data, or returns None."""
    path, count = [], [0]

    def inner(value):
        count[0] += 1
        if count[0] > MAX_NODES:
            return UNKNOWN
        if value is None or type(value) in (bool, int, float, str, bytes):
            return describe_scalar(value)
        if id(value) in path or len(path) >= MAX_DEPTH:
            return UNKNOWN
        path.append(id(value))
        try:
            return (None if type(value) in (dict, *SEQUENCES) else special(value, inner)) or describe_data(value, inner)
        except Exception:
            return UNKNOWN
        finally:
            path.pop()

    return inner(top)


def describe_scalar(value):
    if isinstance(value, float):
        return {"kind": "float", "text": repr(value)}
    if isinstance(value, (str, bytes)) and len(value) > MAX_CHARS:
        return UNKNOWN
    if isinstance(value, bytes):
        return {"kind": "bytes", "text": value.decode("latin-1")}
    if isinstance(value, int) and abs(value) >= 2**53:
        return {"kind": "bigint", "text": str(value)} if value.bit_length() < 4096 else UNKNOWN
    return value


def describe_data(value, inner):
    if isinstance(value, dict):
        return {"kind": "dict", "keys": [inner(key) for key in value], "items": [inner(it) for it in value.values()]}
    for base, kind in SEQUENCES.items():
        if isinstance(value, base):
            items = [inner(item) for item in value] if len(value) <= MAX_NODES else [UNKNOWN]
            return {"kind": kind, "items": sorted(items, key=json.dumps) if kind == "set" else items}
    if isinstance(value, decimal.Decimal):
        return {"kind": "decimal", "text": str(value)}
    if isinstance(value, BaseException):
        status = getattr(value, "status_code", None)
        classes = [each.__name__ for each in type(value).__mro__]
        items = [str(value)[:200], status if type(status) is int else None]
        return {"kind": "error", "text": classes[0], "keys": classes, "items": items}
    if type(value) in (datetime.date, datetime.datetime) and not getattr(value, "tzinfo", None):
        return {"kind": "date", "text": value.isoformat()}
    if type(value).__module__.split(".")[0] in PICKLED or isinstance(value, (range, complex, bytearray)):
        return {"kind": "pickle", "text": repr(value), "keys": [base64.b64encode(pickle.dumps(value)).decode()]}
    return UNKNOWN


def is_data(value):
    """Whether `describe_data` says all that there is to say about it."""
    kinds = (dict, *SEQUENCES, decimal.Decimal, BaseException, range, complex, bytearray)
    return isinstance(value, kinds) or type(value).__module__.split(".")[0] in PICKLED


def file_in_tree(module_name, root):
    """The module's path in the tree, unless it is a package that was installed there."""
    file = getattr(sys.modules.get(module_name), "__file__", None) or ""
    return file[len(root) + 1 :] if file.startswith(root + "/") and "-packages/" not in file else None


def fields_of(value):
    slots = [name for each in type(value).__mro__ for name in vars(each).get("__slots__", ()) if len(name) > 1]
    fields = {name: getattr(value, name) for name in slots if not name.startswith("__") and hasattr(value, name)}
    return {**fields, **getattr(value, "__dict__", {})}


def is_function(value):
    return isinstance(value, (types.FunctionType, types.MethodType, types.BuiltinFunctionType))


def is_enum(value):
    return isinstance(value, enum.Enum)


def without_addresses(text):
    return re.sub(r" at 0x[0-9a-f]+", "", text)
