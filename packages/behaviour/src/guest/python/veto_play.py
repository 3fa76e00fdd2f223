"""One run of one scenario in one world."""

import dis
import importlib
import inspect
import os
import random
import signal
import sys
import time
import types
import warnings

from veto_observe import members_of, observe
from veto_stand_ins import StandIns, Unbuildable
from veto_values import file_in_tree

LINES_PER_FILE = 100000
NOW = 1907755200.0
CRASHES = (TypeError, AttributeError, NameError, IndexError, ZeroDivisionError, OverflowError)
CRASHES += (RecursionError, MemoryError)
ACTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.kill")
ACTS += ("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.chmod", "os.chdir", "os.truncate", "shutil.rmtree")
ACTS += ("socket.connect", "socket.getaddrinfo", "urllib.Request")


class Absent(BaseException):
    pass


class Acted(BaseException):
    pass


class Hung(BaseException):
    pass


def hang(*_):
    raise Hung()


class Play:
    current = None

    def __init__(self, root, plan, world):
        self.root, self.plan, self.world = root, plan, world
        self.traced = {f"{root}/{path}": index * LINES_PER_FILE for index, path in enumerate(plan["traced"])}
        self.stand_ins = StandIns(self.resolve, self.see)
        self.made, self.hits, self.step_hits, self.reads = [], set(), set(), set()
        self.act, self.is_in_step, self.elapsed = None, False, 0.0

    def see(self, value):
        return observe(value, lambda kind: kind is types.SimpleNamespace or file_in_tree(kind.__module__, self.root))

    def on_event(self, event, args):
        writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        if event == "open" and not writes and isinstance(args[0], (str, os.PathLike)):
            path = os.path.relpath(os.path.abspath(args[0]), self.root)
            if self.is_in_step and not path.startswith("..") and "-packages/" not in path:
                self.reads.add(path)
        elif self.is_in_step and (writes or event in ACTS):
            shown = [it for it in args[: 1 if writes else 4] if isinstance(it, (str, bytes, list, tuple, os.PathLike))]
            self.act = self.act or {"kind": "list", "text": event, "items": list(map(self.see, shown))}
            raise Acted()

    def sleep(self, seconds):
        self.elapsed += seconds

    def trace(self, frame, event, _):
        offset = self.traced.get(frame.f_code.co_filename)
        if offset is None:
            return None
        if event == "line" and self.act is None:
            self.step_hits.add(offset + frame.f_lineno)
        return self.trace

    def run(self, scenario, seed):
        Play.current = self
        random.seed(seed)
        untouched = random.getstate()
        results, watched = [], []
        for step in scenario:
            watched.append([])
            results.append(self.step(step, watched[-1]))
            if results[-1]["ending"] != "skipped":
                self.hits |= self.step_hits
            if results[-1]["ending"] not in ("returns", "throws"):
                break
        state = []
        # Looking at an object runs its properties.
        ending, _ = self.attempt(lambda: state.extend(self.state_after(results, watched)))
        if ending == "returns" and results[-1]["ending"] == "returns":
            self.hits |= self.step_hits
        is_random = random.getstate() != untouched
        return {"results": results, "state": state, "reads": sorted(self.reads), "isRandom": is_random}

    def state_after(self, results, watched):
        for index, values in enumerate(watched):
            shown = results[index]["value"]
            holds_state = index < len(watched) - 1 and isinstance(shown, dict) and shown["kind"] == "instance"
            changes = [(self.see(value), before) for value, before in values]
            changed = [None if now == was else now for now, was in changes]
            yield [self.see(self.made[index]) if holds_state else None, *changed]

    def step(self, step, watched):
        self.step_hits, self.stand_ins.calls = set(), []
        self.made.append(Absent)
        try:
            target = self.resolve(step["target"])
            args = [self.stand_ins.build(arg) for arg in step["args"]]
        except Absent:
            return {"ending": "absent", "value": None, "calls": []}
        except Unbuildable:
            return {"ending": "skipped", "value": "its arguments cannot be built again", "calls": []}
        except (Exception, SystemExit) as error:
            return {"ending": "skipped", "value": f"it cannot be loaded: {error!r}"[:200], "calls": []}
        watched.extend((arg, self.see(arg)) for arg in args)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            ending, value = self.attempt(lambda: self.make(step, target, args))
        categories = sorted({it.category.__name__ for it in caught} - {"RuntimeWarning", "ResourceWarning"})
        calls = [*self.stand_ins.calls, *({"name": "warnings.warn", "args": [name]} for name in categories)]
        return {"ending": "acts" if self.act else ending, "value": self.act or value, "calls": calls}

    def make(self, step, target, args):
        self.made[-1] = self.perform(step, target, args)
        return self.see(self.made[-1])

    def attempt(self, work):
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, self.plan["patienceMs"] / 1000, 0.05)
                # A deadlock uses no processor. A busy machine must not look like one.
                signal.setitimer(signal.ITIMER_REAL, 4 * self.plan["patienceMs"] / 1000, 0.05)
                self.is_in_step = True
                sys.settrace(self.trace if self.traced else None)
                return "returns", work()
            finally:
                sys.settrace(None)
                self.is_in_step = False
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (Absent, Acted):
            return "absent", None
        except Hung:
            return "hangs", None
        except Unbuildable:
            return "skipped", "an answer of a collaborator cannot be built again"
        except BaseException as error:
            return "crashes" if isinstance(error, CRASHES) and not is_deliberate(error) else "throws", self.see(error)

    def perform(self, step, value, args):
        member, names = step.get("member"), step.get("names") or []
        if member is not None:
            if inspect.getattr_static(value, member, Absent) is Absent and not hasattr(value, member):
                raise Absent()
            value = getattr(value, member)
        if step["how"] == "get":
            return value
        if step["how"] == "list":
            return public_names(value)
        split = len(args) - len(names)
        result = value(*args[:split], **dict(zip(names, args[split:])))
        return self.finish(result) if inspect.iscoroutine(result) else result

    def finish(self, coroutine):
        import asyncio

        real_sleep = asyncio.sleep
        asyncio.sleep = lambda delay, result=None: real_sleep(0, result)
        try:
            return asyncio.run(coroutine)
        finally:
            asyncio.sleep = real_sleep

    def resolve(self, value):
        if value["kind"] == "made":
            index = int(value["text"])
            if index >= len(self.made) or self.made[index] is Absent:
                raise Absent()
            return self.made[index]
        found = self.load(value["text"])
        for key in value.get("keys", ()):
            found = getattr(found, key, Absent)
            if found is Absent:
                raise Absent()
        return found

    def load(self, path):
        if not path.endswith(".py"):
            return importlib.import_module(path)
        moved = self.world["moves"].get(path, path)
        name = self.plan["names"].get(moved) or module_name(self.root, moved)
        if name not in sys.modules and not os.path.exists(f"{self.root}/{moved}"):
            raise Absent()
        return sys.modules.get(name) or importlib.import_module(name)


def module_name(root, path):
    """The name of a module that no test imported. Its package's folder joins the search path."""
    parts = path[: -len(".py")].split("/")
    first = len(parts) - 1
    while first > 0 and os.path.exists("/".join([root, *parts[:first], "__init__.py"])):
        first -= 1
    folder = "/".join([root, *parts[:first]])
    if folder not in sys.path:
        sys.path.append(folder)
    return ".".join(part for part in parts[first:] if part != "__init__")


def public_names(value):
    if not isinstance(value, types.ModuleType):
        return members_of(value)
    package = value.__name__.split(".")[0]

    def is_its_own(member):
        home = getattr(member, "__module__", None) or package
        return not isinstance(member, types.ModuleType) and home.split(".")[0] == package

    if hasattr(value, "__all__"):
        return sorted(value.__all__)
    return [name for name in members_of(value) if is_its_own(getattr(value, name))]


def is_deliberate(error):
    """Whether a `raise` statement threw it."""
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    return last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def take_over_surroundings():
    """Every run meets the same clock, and none reaches outside."""
    time.time = lambda: NOW + Play.current.elapsed
    time.sleep = lambda seconds: Play.current.sleep(seconds)
    signal.signal(signal.SIGALRM, hang)
    signal.signal(signal.SIGPROF, hang)
    sys.addaudithook(lambda event, args: (event == "open" or event in ACTS) and Play.current.on_event(event, args))
