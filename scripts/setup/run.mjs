import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export function say(text) {
  console.error(`setup: ${text}`);
}

/** Runs a program in the checkout. Its output is shown only if it fails, and never on stdout, which is the caller's. */
export function run(program, args, env = {}) {
  const options = { cwd: ROOT, env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${error?.message ?? stdout + stderr}`);
}

/** Runs tasks of turbo.json, skipping those whose inputs have not changed. */
export function turbo(...tasks) {
  run(join(ROOT, "node_modules/.bin/turbo"), ["run", ...tasks], { TURBO_TELEMETRY_DISABLED: "1" });
}
