import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { lstat, mkdir, readFile } from "node:fs/promises";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@veto/core";
import { findProgram } from "@veto/installation";
import type { Logger } from "pino";
import { type Part, repeat } from "../service/index.ts";
import { privateSocket } from "./address.ts";

/** Redis stops when this shell's stdin closes, so it outlives Veto for no longer than it takes to save. */
const KEEPER = 'exec 3<&0; "$@" & server=$!; { read -r _ <&3; kill "$server"; } & wait "$server"';
const POLL_MS = 10;
const PREDECESSOR_POLLS = 200;
const RESTART_MS = 500;

export const MISSING_REDIS =
  "redis-server is not installed. Run `npm run setup` in Veto's checkout or `apt-get install redis-server`, or set VETO_REDIS_URL";

/** A Redis of this data folder's own: on a unix socket, with every write synced, and started again if it dies. */
export async function startPrivateRedis(dataFolder: string, env: NodeJS.ProcessEnv, log: Logger): Promise<Part> {
  const program = findProgram("redis-server", env);
  if (!program) throw new InputError(MISSING_REDIS);
  const folder = join(dataFolder, "redis");
  const socket = privateSocket(dataFolder);
  await prepareFolders(folder, socket);
  let keeper = await launch(program, folder, socket);
  const revive = async (): Promise<void> => {
    if (isAlive(keeper)) return;
    log.error("the private Redis died, and is being restarted");
    keeper = await launch(program, folder, socket);
  };
  const supervisor = repeat(RESTART_MS, revive, (err) => log.error({ err }, "the private Redis does not start"));
  return {
    async stop() {
      await supervisor.stop();
      keeper.stdin?.end();
      if (isAlive(keeper)) await once(keeper, "exit");
    },
  };
}

async function prepareFolders(folder: string, socket: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await mkdir(dirname(socket), { recursive: true, mode: 0o700 });
  if ((await lstat(dirname(socket))).uid !== userInfo().uid) {
    throw new InputError(`${dirname(socket)} belongs to another user, so Redis cannot have its socket there`);
  }
  // The Redis of a `veto up` that was killed a moment ago may still be saving.
  for (let polls = 0; await isListening(socket); polls += 1) {
    if (polls === PREDECESSOR_POLLS) {
      throw new InputError(
        `another \`veto up\` is using ${dirname(folder)}. Stop it, or set VETO_DATA to another folder`,
      );
    }
    await sleep(POLL_MS);
  }
}

async function launch(program: string, folder: string, socket: string): Promise<ChildProcess> {
  const logfile = join(folder, "redis.log");
  const settings = { port: "0", unixsocket: socket, unixsocketperm: "700", dir: folder, logfile, loglevel: "warning" };
  const durability = { appendonly: "yes", appendfsync: "always", save: "", "maxmemory-policy": "noeviction" };
  const flags = Object.entries({ ...settings, ...durability }).flatMap(([name, value]) => [`--${name}`, value]);
  // In a group of its own, so that Ctrl-C does not take Redis away from services that are still draining.
  const keeper = spawn("/bin/sh", ["-c", KEEPER, "sh", program, ...flags], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    env: {},
  });
  await once(keeper, "spawn");
  while (!(await isListening(socket))) {
    if (!isAlive(keeper)) {
      const lines = (await readFile(logfile, "utf8").catch(() => "it wrote no log")).trim().split("\n");
      throw new Error(`${program} did not start: ${lines.at(-1)}`);
    }
    await sleep(POLL_MS);
  }
  return keeper;
}

function isAlive({ exitCode, signalCode }: ChildProcess): boolean {
  return exitCode === null && signalCode === null;
}

export async function isListening(socket: string): Promise<boolean> {
  const link = connect(socket);
  try {
    await once(link, "connect");
    return true;
  } catch {
    return false;
  } finally {
    link.destroy();
  }
}
