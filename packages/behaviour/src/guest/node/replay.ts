import { mkdirSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { FOLDER, type Plan, type World } from "../protocol.ts";
import { Loader } from "./loader.ts";
import { Play } from "./play.ts";
import { Surroundings } from "./surroundings.ts";
import { startWatchdog } from "./watchdog.ts";

/** After so many hangs in one world, the scenarios that are left there are not run. */
const MAX_HANGS = 4;

/** Loading a program's packages takes longer than any call should. */
const STALL_MS = 3000;

/**
 * Runs the plan's scenarios in each of its worlds, and writes one line for each run. A call that hangs ends the process,
 * unless it `isCareful`, which is slower.
 */
export async function replay(root: string, isCareful: boolean): Promise<void> {
  const beat = isCareful ? undefined : startWatchdog(STALL_MS);
  const plan: Plan = JSON.parse(readFileSync(join(root, FOLDER, "plan.json"), "utf8"));
  const output = openSync(join(root, FOLDER, "replay.out"), "w");
  const { exit } = process;
  for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, () => undefined);
  let play: Play | undefined;
  const onRead = (path: unknown): void => {
    const file = relative(root, path instanceof URL ? fileURLToPath(path) : resolve(String(path)));
    if (!/^\.\.|node_modules/.test(file)) play?.reads.add(file);
  };
  const surroundings = new Surroundings({ onAct: (name, args) => play?.onAct(name, args), onRead });

  for (const [worldIndex, world] of plan.worlds.entries()) {
    play = undefined;
    writeFiles(root, world);
    const modules = { ...plan.modules, ...world.modules };
    const isFresh = worldIndex < plan.freshWorlds;
    const { times, patienceMs } = { ...plan, ...(isFresh && plan.whenFresh) };
    let loader: Loader | undefined;
    let [hangs, room, last] = [0, plan.bytesPerWorld, ""];
    for (const [index, scenario] of plan.scenarios.entries()) {
      for (let time = 0; time < times && hangs < MAX_HANGS; time++) {
        if (!loader || isFresh) loader = new Loader(root, modules, (point) => play?.hit(point));
        const known = loader.loaded.size;
        surroundings.reset(time * 7919);
        play = new Play(surroundings, isCareful ? patienceMs : undefined);
        beat?.();
        const outcome = await play.run(scenario, loader, world.moves);
        outcome.reads.push(...[...loader.loaded.keys()].slice(known));
        const line = `${worldIndex}\t${index}\t${[...play.hits]}\t${JSON.stringify(outcome)}\n`;
        if (line !== last && Buffer.byteLength(line) <= room) room -= writeSync(output, line);
        last = line;
        if (outcome.results.at(-1)?.ending !== "hangs") continue;
        hangs++;
        break;
      }
    }
  }
  // The program may have left a server or a pool open.
  exit(0);
}

function writeFiles(root: string, { files }: World): void {
  for (const [path, text] of Object.entries(files)) {
    const file = join(root, path);
    rmSync(file, { force: true, recursive: true });
    if (text === null) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
