"""Runs inside the project's own tests, and writes down the calls of the watched modules."""

import base64
import collections
import enum
import functools
import inspect
import itertools
import json
import marshal
import os
import sys
import threading
import types
import weakref

from veto_values import FOLDER, UNKNOWN, describe, fields_of, file_in_tree, is_data, is_enum

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
MAX_OUTER, MAX_INNER = 2000, 200
OPERATORS = "call getitem setitem delitem contains len eq lt le gt ge add sub mul get set_name".split()
LOCKS = {"lock": "Lock", "RLock": "RLock", "Condition": "Condition"}

known = {}  # By id: the object or a weak reference to it, its description, and how deep in calls it was made.
patched = weakref.WeakSet()
counts = collections.Counter()
ids = itertools.count()
write_bytes, open_file = os.write, os.open
files = {}


class State(threading.local):
    depth = 0
    is_describing = False


state = State()


def write(line):
    pid = os.getpid()
    if pid not in files:
        files[pid] = open_file(f"{ROOT}/{FOLDER}/{pid}-{os.urandom(4).hex()}.out", os.O_WRONLY | os.O_CREAT)
    write_bytes(files[pid], (json.dumps(line) + "\n").encode())


def remember(value, description, depth):
    try:
        # A test may wait for the object to be collected.
        holder = weakref.ref(value, lambda _, key=id(value): known.pop(key, None))
    except TypeError:
        holder = value
    known[id(value)] = (holder, description, depth)


def importable(value):
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "<")
    if "<" in name or module not in sys.modules:
        return None
    found = functools.reduce(lambda owner, key: getattr(owner, key, None), name.split("."), sys.modules[module])
    if found is not value:
        return None
    path = file_in_tree(module, ROOT)
    if path:
        announce(path, module)
    return {"kind": "export", "text": path or module, "keys": name.split(".")}


def special(value, inner):
    if id(value) in known:
        return known[id(value)][1]
    kind = type(value)
    if kind.__module__.split(".")[-1] == "mock":
        return describe_mock(value, inner)
    if is_enum(value):
        owner = importable(kind)
        return owner and {**owner, "keys": [*owner["keys"], value.name]}
    if kind.__name__ in LOCKS and kind.__module__ in ("_thread", "threading"):
        return {"kind": "lock", "text": LOCKS[kind.__name__]}
    if isinstance(value, (type, types.BuiltinFunctionType, types.FunctionType)):
        return importable(value) or (describe_code(value, inner) if kind is types.FunctionType else UNKNOWN)
    if kind is types.MethodType:
        return describe_code(value.__func__, inner, value.__self__)
    if is_data(value) and not (isinstance(value, tuple) and hasattr(value, "_fields")):
        return None
    if not file_in_tree(kind.__module__, ROOT) and kind is not types.SimpleNamespace:
        return UNKNOWN
    return describe_instance(value, inner)


def describe_instance(value, inner):
    """The first key is the class. A class that cannot be imported is told by its methods."""
    kind = type(value)
    fields = value._asdict() if isinstance(value, tuple) else fields_of(value)
    owner = importable(kind) or {"kind": "export", "text": "types", "keys": ["SimpleNamespace"]}
    methods = {}
    for each in reversed(kind.__mro__[:-1]):
        methods.update({name: it for name, it in vars(each).items() if isinstance(it, types.FunctionType)})
    is_local, is_fake = "<" in kind.__qualname__, "test" in kind.__module__.lower()
    keys, items = ["", *fields], [owner, *map(inner, fields.values())]
    for name, method in methods.items():
        if not name.startswith("_") and name not in fields and (is_local or is_fake):
            keys.append(name)
            code = [describe_code(method, inner)] if is_local else []
            items.append({"kind": "function", "text": "method", "keys": code})
    return {"kind": "instance", "text": kind.__name__, "keys": keys, "items": items}


def describe_code(function, inner, *bound):
    path = file_in_tree(function.__module__, ROOT)
    # The code of the program belongs to one version of it.
    if not path or path in watched:
        return UNKNOWN
    announce(path, function.__module__)
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    code = base64.b64encode(marshal.dumps(function.__code__, 2)).decode()
    parts = [inner(closure), inner(function.__defaults__), inner(function.__kwdefaults__), inner(list(bound))]
    return {"kind": "code", "text": function.__name__, "keys": [path, code], "items": parts}


def describe_mock(mock, inner):
    own = vars(mock)
    members = {name: it for name, it in own.items() if not name.startswith("_") and name != "method_calls"}
    for name, child in own.get("_mock_children", {}).items():
        if not name.startswith("__") and hasattr(child, "mock_calls"):
            members[name] = child
    answer, effect = own.get("_mock_return_value"), own.get("_mock_side_effect")
    is_set = "_mock_return_value" in own and type(answer).__name__ != "_SentinelObject"
    answers = [inner(answer) if is_set else {"kind": "stub"}]
    if isinstance(effect, BaseException) or (isinstance(effect, type) and issubclass(effect, BaseException)):
        answers = [{"kind": "failure", "items": [inner(effect)]}]
    if inspect.iscoroutinefunction(mock) or "Async" in type(mock).__name__:
        answers = [{"kind": "promise", "items": answers}]
    keys, items = list(members), [inner(it) for it in members.values()]
    if answers != [{"kind": "stub"}]:
        keys, items = [*keys, "()"], [*items, {"kind": "function", "items": answers}]
    return {"kind": "stub", "text": "Mock", "keys": keys, "items": items}


def note(step, label, args, kwargs):
    """Writes a call down, and returns what its result is known as."""
    is_inner = state.depth > 0
    counts[is_inner, label] += 1
    if state.is_describing or counts[is_inner, label] > (MAX_INNER if is_inner else MAX_OUTER):
        return None
    state.is_describing = True
    try:
        values = [describe(it, special) for it in (*args, *kwargs.values())]
    finally:
        state.is_describing = False
    call = next(ids)
    write({"call": call, "step": {**step, "args": values, "names": list(kwargs)}, "isInner": is_inner})
    return {"kind": "made", "text": str(call)}


def deeper(function, args, kwargs):
    state.depth += 1
    try:
        return function(*args, **kwargs)
    finally:
        state.depth -= 1


def follow(result, made):
    """Records what is later done with a function or an object of the program."""
    if made is None or id(result) in known or isinstance(result, type) or is_data(result) or is_enum(result):
        return result
    if isinstance(result, types.FunctionType):
        result = wrap(result, lambda args: ({"how": "call", "target": made}, args))
    elif file_in_tree(type(result).__module__, ROOT):
        patch(type(result))
    else:
        return result
    remember(result, made, state.depth)
    return result


def wrap(function, step_for):
    """`step_for(args)` gives the step and the arguments that belong to it, or None if the call is not one."""

    def start(args, kwargs):
        found = step_for(args)
        return found and note(found[0], function.__qualname__, found[1], kwargs)

    def call(*args, **kwargs):
        made = start(args, kwargs)
        return follow(deeper(function, args, kwargs), made)

    async def call_async(*args, **kwargs):
        made = start(args, kwargs)
        return follow(await function(*args, **kwargs), made)

    wrapper = functools.wraps(function)(call_async if inspect.iscoroutinefunction(function) else call)
    wrapper.__dict__.update(function.__dict__)
    return wrapper


def wrap_method(function, member):
    def step_for(args):
        _, receiver, depth = known.get(id(args[0]), (None, None, -1)) if args else (None, None, -1)
        # What a call does to the object is done again when that call is replayed.
        if receiver is None or (receiver["kind"] == "made" and state.depth > depth):
            return None
        return {"how": "call", "target": receiver, "member": member}, args[1:]

    return wrap(function, step_for)


def wrap_constructor(function):
    @functools.wraps(function)
    def construct(self, *args, **kwargs):
        target = id(self) not in known and not state.is_describing and importable(type(self))
        made = target and note({"how": "new", "target": target}, target["keys"][-1], args, kwargs)
        if made:
            remember(self, made, state.depth)
            patch(type(self))
        return deeper(function, (self, *args), kwargs)

    return construct


def patch(kind):
    for each in kind.__mro__:
        if each in patched or not file_in_tree(each.__module__, ROOT) or issubclass(each, enum.Enum):
            continue
        patched.add(each)
        for name, member in list(vars(each).items()):
            is_public = not name.startswith("_") or name.strip("_") in OPERATORS and name.endswith("__")
            if isinstance(member, types.FunctionType) and name == "__init__":
                setattr(each, name, wrap_constructor(member))
            elif isinstance(member, types.FunctionType) and is_public:
                setattr(each, name, wrap_method(member, name))
            elif isinstance(member, classmethod) and is_public and isinstance(member.__func__, types.FunctionType):
                setattr(each, name, classmethod(wrap_method(member.__func__, name)))
            elif isinstance(member, staticmethod) and is_public and importable(each):
                step = {"how": "call", "target": importable(each), "member": name}
                setattr(each, name, staticmethod(wrap(member.__func__, lambda args, step=step: (step, args))))


announced, watched = set(), set()


def announce(path, name):
    if path not in announced:
        announced.add(path)
        write({"module": path, "name": name, "interpreter": sys.executable, "searchPath": list(map(str, sys.path))})


def watch(scope, path):
    """The last line of a watched module calls this with its globals."""
    watched.add(path)
    announce(path, scope["__name__"])
    for name, value in list(scope.items()):
        is_own = isinstance(value, (type, types.FunctionType)) and value.__module__ == scope["__name__"]
        # The probes of the same run bring a function of their own.
        if not is_own or id(value) in known or name == "_veto":
            continue
        target = {"kind": "export", "text": path, "keys": [name]}
        if isinstance(value, type) and not issubclass(value, BaseException):
            remember(value, target, 0)
            patch(value)
        elif not isinstance(value, type):
            scope[name] = wrap(value, lambda args, target=target: ({"how": "call", "target": target}, args))
            remember(scope[name], target, 0)
