import { chmodSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_POLICY } from "@veto/core";
import { onTestFinished } from "vitest";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { openSandbox } from "../index.ts";

/** A folder that holds these files. */
export function layer(files = {}) {
  const folder = scratchFolder();
  // Under root, commands are another user.
  chmodSync(folder, 0o755);
  writeFiles(folder, files);
  return folder;
}

export function command(run, { limits, ...rest } = {}) {
  return { run, timeoutMs: 120_000, limits: { ...DEFAULT_POLICY.limits, ...limits }, ...rest };
}

/** A driver with one sandbox on `files`. `say` gives the output of a command that must succeed. */
export async function setUp({ files, env, ...options } = {}) {
  const scratch = options.scratch ?? join(scratchFolder(), "scratch");
  const driver = await openSandbox({ scratch, env: { ...process.env, ...env }, ...options });
  const base = layer(files);
  const open = async (layers = [base], more = {}) => {
    const sandbox = await driver.open({ layers, ...more });
    onTestFinished(() => sandbox.dispose());
    const run = (text, settings) => sandbox.run(command(text, settings));
    const say = async (text, settings) => {
      const { exitCode, log } = await run(text, settings);
      if (exitCode !== 0) throw new Error(`${text} ended with ${exitCode}: ${log}`);
      return String(log).trim();
    };
    return { sandbox, run, say };
  };
  return { driver, scratch, base, open, ...(await open()) };
}
