import { spawn } from "node:child_process";
import { chmodSync, chownSync, copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { findProgram } from "@veto/installation";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import { textOf } from "../if-present.ts";

const NOBODY = 65534;

/** A folder with the bundled worker and a bwrap. With `ordinary`, its workers are not root, even if the tests are. */
export function workerHome({ ordinary = false } = {}) {
  const home = scratchFolder();
  const uid = ordinary && process.getuid() === 0 ? NOBODY : undefined;
  const [scratch, base, bin] = ["scratch", "base", "programs"].map((name) => join(home, name));
  for (const folder of [scratch, base, bin]) mkdirSync(folder);
  for (const folder of uid ? [home, scratch, base] : []) chownSync(folder, uid, uid);
  chmodSync(home, 0o755);
  // The one that setup installed for root is out of another user's reach.
  if (uid) copyFileSync(findProgram("bwrap"), join(bin, "bwrap"));
  const entry = join(home, "worker.mjs");
  buildSync({
    entryPoints: [fileURLToPath(new URL("worker.ts", import.meta.url))],
    outfile: entry,
    bundle: true,
    format: "esm",
    platform: "node",
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  });

  const start = ({ options, ...job }, wrapper = []) => {
    const argument = JSON.stringify({ uid, options: { scratch, ...options }, layers: [base], ...job });
    const [program, ...args] = [...wrapper, process.execPath, entry, argument];
    const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
    const child = spawn(program, args, { env, cwd: home, stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  const finish = async (job, wrapper) =>
    (await text(start(job, wrapper).stdout))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { home, scratch, start, finish };
}

/** A `sleep` whose argument no other process on the machine has. */
export function markedSleep() {
  const mark = `600.${String(Math.random()).slice(2)}`;
  const pidsWhere = (matches) =>
    readdirSync("/proc")
      .filter((pid) => /^\d+$/.test(pid) && matches(textOf(`/proc/${pid}/cmdline`)))
      .map(Number);
  return {
    sleep: `sleep ${mark}`,
    sleepers: () => pidsWhere((line) => line === `sleep\0${mark}\0`),
    /** Also bwrap and the shells, whose arguments hold the command. */
    survivors: () => pidsWhere((line) => line.includes(mark)),
  };
}
