"""Runs the plan's scenarios in each of its worlds, and writes one line for each run."""

import json
import os
import re
import sys

from veto_play import Play, take_over_surroundings
from veto_values import FOLDER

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


def run_world(plan, world_index, output):
    world = plan["worlds"][world_index]
    write_files(world["files"])
    Play.current = Play(ROOT, plan, world)
    take_over_surroundings()
    sys.stdout = sys.stderr = open(os.devnull, "w")
    for path in sorted({step["target"]["text"] for steps in plan["scenarios"] for step in steps if step["target"]["kind"] == "export"}):
        try:
            Play.current.load(path)
        except BaseException:
            pass  # The scenarios that need it say why.

    def run(index, seed):
        play = Play(ROOT, plan, world)
        outcome = play.run(plan["scenarios"][index], seed)
        hits = ",".join(map(str, play.hits))
        os.write(output, f"{world_index}\t{index}\t{hits}\t{json.dumps(outcome, separators=(',', ':'))}\n".encode())
        return outcome["results"][-1]["ending"] != "hangs"

    hangs = 0
    for index in range(len(plan["scenarios"])):
        for seed in range(plan["times"]):
            if hangs < MAX_HANGS:
                hangs += not (in_child(lambda: run(index, seed)) if world_index < plan["freshWorlds"] else run(index, seed))
    return True


def main():
    with open(f"{ROOT}/{FOLDER}/plan.json", encoding="utf-8") as stream:
        plan = json.load(stream)
    sys.dont_write_bytecode = True
    sys.path[1:1] = [*plan["searchPath"], ROOT, f"{ROOT}/src"]
    output = os.open(f"{ROOT}/{FOLDER}/replay.out", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for world_index in range(len(plan["worlds"])):
        in_child(lambda: run_world(plan, world_index, output))


main()
