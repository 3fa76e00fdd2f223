import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startVeto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { onTestFinished } from "vitest";

/** VETO_TEST_CLI names the build of another release, for test/compatibility to take its snapshot. */
const BUILT_CLI = process.env.VETO_TEST_CLI ?? fileURLToPath(new URL("../../dist/veto.js", import.meta.url));
export const OPERATOR_TOKEN = "operator-token-of-the-tests";

/** Gives a command, and nobody else, a file system of 64 MB at `folder`. It then runs as an ordinary user. */
const onSmallDisk = (folder) => [
  "unshare",
  "-Urm",
  "sh",
  "-c",
  'mkdir -p "$0" && mount -t tmpfs -o size=64m small "$0" && exec unshare --map-user=1000 --map-group=1000 "$@"',
  folder,
];

/** The same as `startVeto`, for the built command in a process of its own. */
function spawnVeto(args, { env, smallDisk }) {
  const [program, ...words] = [...(smallDisk ? onSmallDisk(smallDisk) : []), process.execPath, BUILT_CLI, ...args];
  const child = spawn(program, words, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { out: "", err: "" };
  child.stdout.setEncoding("utf8").on("data", (chunk) => (output.out += chunk));
  child.stderr.setEncoding("utf8").on("data", (chunk) => (output.err += chunk));
  const finished = once(child, "close").then(([code]) => ({ code, ...output }));
  const interrupt = () => child.kill("SIGCONT") && child.kill("SIGTERM");
  return { output, finished, interrupt, child };
}

/**
 * Starts `veto ARGS --port 0`, in this process or (`spawned`) as the built command, and waits until it listens.
 * The caller stops it.
 */
export async function startService(args, { env, spawned = false, smallDisk = undefined }) {
  const withPort = args.includes("--port") ? args : [...args, "--port", "0"];
  const running = (spawned ? spawnVeto : startVeto)(withPort, { env, smallDisk });
  const logs = () =>
    running.output.out
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  let ended = false;
  running.finished.then(() => (ended = true));
  const listening = () => logs().find(({ msg }) => msg === "listening");
  while (!listening()) {
    if (ended) throw new Error(`veto ${args[0]} did not start: ${running.output.err}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const { url } = listening();
  return {
    ...running,
    url,
    logs,
    idsLogged: (message) => logs().flatMap(({ id, msg }) => (msg === message ? [id] : [])),
    metrics: async () => (await fetch(`${url}/metrics`)).text(),
    readiness: async () => (await fetch(`${url}/readyz`)).json(),
    stop() {
      running.interrupt();
      return running.finished;
    },
  };
}

/**
 * A real `veto up` with its own data folder and Redis. `env` points a command at it. The caller stops it, which suits
 * `beforeAll`; inside a test, use `fleetForTest`.
 */
export async function startFleet({ env: given = {}, workers = 2, spawned = false, smallDisk = undefined } = {}) {
  const data = realpathSync(mkdtempSync(join(tmpdir(), "veto-fleet-")));
  const settings = { VETO_DATA: data, VETO_TOKEN: OPERATOR_TOKEN, VETO_BACKOFF_S: "0.05", VETO_DRAIN_S: "1", ...given };
  const up = await startService(["up", "--workers", String(workers)], { env: settings, spawned, smallDisk });
  const env = { ...settings, VETO_URL: up.url };
  return {
    ...up,
    data,
    env,
    token: env.VETO_TOKEN,
    client: new VetoClient({ url: up.url, token: env.VETO_TOKEN }),
    async stop() {
      await up.stop();
      await rm(data, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export async function fleetForTest(options?) {
  const fleet = await startFleet(options);
  onTestFinished(() => fleet.stop());
  return fleet;
}

/** The value of one series in Prometheus's text format, such as `veto_retries_total{cause="lost"}`. */
export function metricValue(text, series) {
  const line = text.split("\n").find((candidate) => candidate.startsWith(`${series} `));
  return line === undefined ? undefined : Number(line.slice(series.length + 1));
}
