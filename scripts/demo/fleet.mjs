import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const VETO = fileURLToPath(new URL("../../dist/veto.js", import.meta.url));
const START_MS = 120_000;

/** Starts `veto up` with its data in `folder`. Call `stop` whatever happens, also if `ready` throws. */
export async function startFleet(folder, flags, signal) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { ...withoutVetoSettings(process.env), VETO_DATA: join(folder, "data"), VETO_URL: url };
  const logFile = join(folder, "fleet.log");
  const log = openSync(logFile, "w");
  const args = [VETO, "up", "--port", `${port}`, ...flags];
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", log, log] });
  closeSync(log);
  const exited = once(child, "exit");
  const isReady = () =>
    fetch(`${url}/readyz`, { signal }).then(
      ({ ok }) => ok,
      () => false,
    );

  return {
    env,
    async ready() {
      const deadline = Date.now() + START_MS;
      while (!(await isReady())) {
        if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
          throw new Error(`veto up did not start:\n${readFileSync(logFile, "utf8").slice(-4000)}`);
        }
        await sleep(100, undefined, { signal });
      }
    },
    /** Runs a veto command against this fleet. Its output is shown, unless it is to be captured. */
    async veto(commandArgs, { input = "", capture = false } = {}) {
      const stdio = ["pipe", capture ? "pipe" : "inherit", "inherit"];
      const command = spawn(process.execPath, [VETO, ...commandArgs], { env, cwd: folder, stdio, signal });
      // A command that ends without reading its input says why by itself.
      command.stdin.on("error", () => {}).end(input);
      const [out, [code]] = await Promise.all([capture ? text(command.stdout) : "", once(command, "close")]);
      return { code, out };
    },
    async stop() {
      child.kill("SIGTERM");
      await exited;
    },
  };
}

/** The user's own Redis, store and key must stay out of a demonstration. */
export function withoutVetoSettings(env) {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^VETO_(?!TOOLS$|SANDBOX_)/.test(name)));
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
