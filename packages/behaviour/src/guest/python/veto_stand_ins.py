"""Builds the arguments of a scenario, and notes the calls that its stand-ins get."""

import base64
import builtins
import datetime
import decimal
import inspect
import marshal
import pickle
import re
import threading
import types

READS = re.compile(r"(get|is|has|can|should|to|as|find|count|keys|values|items|now|format|exists)(_|$)")
LOGS = re.compile(r"(^|\.)_*(log|logger)\.\w+$|(^|\.)(debug|info|warn|warning|exception|log)$")
MAX_CALLS = 200
SIMPLE = {
    "float": float,
    "bigint": int,
    "decimal": decimal.Decimal,
    "bytes": lambda text: text.encode("latin-1"),
    "date": lambda text: (datetime.datetime if "T" in text else datetime.date).fromisoformat(text),
    "lock": lambda text: getattr(threading, text)(),
}
COLLECTIONS = {"list": list, "tuple": tuple, "set": set}


class Unbuildable(BaseException):
    pass


class Failure(Exception):
    """What a stand-in raises when it is made to fail."""


class Stub:
    """Like a mock, it has every member, and can be called."""

    def __init__(self, stand_ins, name, value):
        self._stand_ins, self._name = stand_ins, name
        self._members = dict(zip(value.get("keys", ()), value.get("items", ())))

    def __getattr__(self, key):
        if key.startswith("_"):
            raise AttributeError(key)
        member = self._members.get(key, {"kind": "stub"})
        self.__dict__[key] = self._stand_ins.build(member, f"{self._name}.{key}".lstrip("."))
        return self.__dict__[key]

    def __call__(self, *args, **kwargs):
        function = self._members.get("()") or {"items": [{"kind": "stub"}]}
        return self._stand_ins.answer(function["items"][0], self._name, args, kwargs)

    def __enter__(self):
        return self.enter()

    def __exit__(self, *error):
        self.exit()

    def __repr__(self):
        return f"<{self._name or 'stand-in'}>"


class StandIns:
    def __init__(self, resolve, observe):
        self.resolve, self.observe = resolve, observe
        self.calls = []

    def build(self, value, name=""):
        if not isinstance(value, dict):
            return value
        kind, keys, items = value["kind"], value.get("keys", []), value.get("items", [])
        if kind in SIMPLE:
            return SIMPLE[kind](value["text"])
        if kind in COLLECTIONS:
            return COLLECTIONS[kind](self.build(item, name) for item in items)
        if kind == "dict":
            return {self.build(key): self.build(item, name) for key, item in zip(keys, items)}
        if kind in ("made", "export"):
            return self.resolve(value)
        if kind == "pickle":
            return pickle.loads(base64.b64decode(keys[0]))
        if kind == "error":
            known = next(getattr(builtins, each) for each in keys if hasattr(builtins, each))
            return known(items[0])
        if kind == "stub":
            return Stub(self, name, value)
        if kind == "function":
            return Stub(self, name, {"keys": ["()"], "items": [value]} if items else {})
        if kind == "code":
            return self.build_code(value)
        if kind == "instance":
            return self.build_instance(keys, items)
        raise Unbuildable()

    def build_code(self, value):
        path, code = value["keys"]
        closure, defaults, keyword_defaults, bound = map(self.build, value["items"])
        scope = vars(self.resolve({"kind": "export", "text": path}))
        cells = tuple(types.CellType(it) for it in closure)
        function = types.FunctionType(marshal.loads(base64.b64decode(code)), scope, None, defaults, cells)
        function.__kwdefaults__ = keyword_defaults
        return types.MethodType(function, bound[0]) if bound else function

    def build_instance(self, keys, items):
        kind = self.build(items[0])
        members = dict(zip(keys[1:], items[1:]))
        if issubclass(kind, tuple):
            return kind(**{key: self.build(item, key) for key, item in members.items()})
        instance = kind.__new__(kind)
        for key, item in members.items():
            is_method = isinstance(item, dict) and item.get("text") == "method" and item["kind"] == "function"
            object.__setattr__(instance, key, self.spy(instance, key, item) if is_method else self.build(item, key))
        return instance

    def spy(self, instance, name, value):
        """A method of a test's own fake, which runs unless it is made to fail."""
        code = value.get("keys")
        real = types.MethodType(self.build(code[0]), instance) if code else getattr(instance, name)

        def method(*args, **kwargs):
            call = self.note(name, args, kwargs, bool(READS.match(name)))
            if not inspect.iscoroutinefunction(real):
                return self.give(value["items"][0], name) if value.get("items") else real(*args, **kwargs)
            call["isPending"] = True

            async def later():
                del call["isPending"]
                return self.give(value["items"][0], name) if value.get("items") else await real(*args, **kwargs)

            return later()

        return method

    def note(self, name, args, kwargs, is_query):
        call = {"name": name or "callback", "args": list(map(self.observe, args))}
        if kwargs:
            values = list(map(self.observe, kwargs.values()))
            call["args"].append({"kind": "object", "text": "keywords", "keys": list(kwargs), "items": values})
        if is_query:
            call["isQuery"] = True
        if len(self.calls) < MAX_CALLS and not LOGS.search(name):
            self.calls.append(call)
        return call

    def answer(self, answer, name, args, kwargs):
        kind = answer.get("kind") if isinstance(answer, dict) else None
        is_query = kind != "promise" and bool(READS.match(name.split(".")[-1]) or (not name and kind != "stub"))
        call = self.note(name, args, kwargs, is_query)
        if LOGS.search(name):
            return None
        if kind != "promise":
            return self.give(answer, name)
        call["isPending"] = True

        async def later():
            del call["isPending"]
            return self.give(answer["items"][0], name)

        return later()

    def give(self, answer, name):
        if not isinstance(answer, dict) or answer["kind"] != "failure":
            return self.build(answer, f"{name}()")
        raise self.build(answer["items"][0]) if answer.get("items") else Failure(f"{name or 'the callback'} failed")
