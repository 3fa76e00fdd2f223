"""Runs the plan's scenarios in each of its worlds, and writes one line for each run."""

import contextlib
import gc
import json
import os
import py_compile
import re
import sys

from veto_play import Play, take_over_surroundings
from veto_values import FOLDER, file_in_tree

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
MAX_HANGS = 4


def write_files(files):
    for path, text in files.items():
        file = f"{ROOT}/{path}"
        if os.path.lexists(file):
            os.remove(file)
        if text is not None:
            os.makedirs(os.path.dirname(file), exist_ok=True)
            coding = re.match(r"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)", text)
            with open(file, "w", encoding=coding.group(1) if coding else "utf-8", newline="") as stream:
                stream.write(text)


def in_child(work):
    """What `work` loads or alters goes with its process. True if it ended well."""
    pid = os.fork()
    if pid == 0:
        try:
            os._exit(0 if work() else 1)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def preload_libraries(files):
    """The tests' own helpers may be arguments. What they import is loaded once, and not for each world."""
    for path in filter(lambda path: os.path.isfile(f"{ROOT}/{path}"), files):
        with open(f"{ROOT}/{path}", encoding="latin-1") as stream:
            names = re.findall(r"^(?:import|from) (unittest(?:\.mock)?|pytest|asyncio)\b", stream.read(), re.M)
        for name in names:
            with contextlib.suppress(ImportError):
                __import__(name)


def keep_bytecode(names):
    """Spares later children the compiling of these modules. It is checked by hash, since worlds swap sources."""
    for name in names:
        with contextlib.suppress(Exception):
            module = sys.modules[name]
            if file_in_tree(name, ROOT) and not os.path.exists(module.__cached__):
                checked = py_compile.PycInvalidationMode.CHECKED_HASH
                py_compile.compile(module.__file__, module.__cached__, doraise=True, invalidation_mode=checked)


def run_world(plan, files, world_index, output):
    world = plan["worlds"][world_index]
    is_fresh = world_index < plan["freshWorlds"]
    if is_fresh:
        plan = {**plan, **plan["whenFresh"]}
    write_files(world["files"])
    Play.current = Play(ROOT, plan, world)
    take_over_surroundings()
    sys.stdout = sys.stderr = open(os.devnull, "w")
    for path in files:
        # The scenarios that need it say why it does not load.
        with contextlib.suppress(BaseException):
            Play.current.load(path)
    loaded = set(sys.modules)
    if plan["freshWorlds"]:
        keep_bytecode(loaded)

    end, last = os.fstat(output).st_size + plan["bytesPerWorld"], None

    def run(index, seed):
        nonlocal last
        play = Play(ROOT, plan, world)
        outcome = play.run(plan["scenarios"][index], seed)
        hits = ",".join(map(str, play.hits))
        line = f"{world_index}\t{index}\t{hits}\t{json.dumps(outcome, separators=(',', ':'))}\n".encode()
        if line != last and os.fstat(output).st_size + len(line) <= end:
            os.write(output, line)
        last = line
        if is_fresh and seed == 0:
            keep_bytecode(sys.modules.keys() - loaded)
        return outcome["results"][-1]["ending"] != "hangs"

    hangs = 0
    for index in range(len(plan["scenarios"])):
        for seed in range(plan["times"]):
            if hangs >= MAX_HANGS:
                break
            if not (in_child(lambda: run(index, seed)) if is_fresh else run(index, seed)):
                hangs += 1
                break
    return True


def main():
    with open(f"{ROOT}/{FOLDER}/plan.json", encoding="utf-8") as stream:
        plan = json.load(stream)
    files = sorted(set(re.findall(r'"([^"\\]+\.py)"', json.dumps(plan["scenarios"]))))
    sys.dont_write_bytecode = True
    sys.path[1:1] = [*plan["searchPath"], ROOT, f"{ROOT}/src"]
    preload_libraries(files)
    # Or each collection would walk the whole plan, and copy its pages in every child.
    gc.freeze()
    output = os.open(f"{ROOT}/{FOLDER}/replay.out", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for world_index in range(len(plan["worlds"])):
        in_child(lambda: run_world(plan, files, world_index, output))


main()
