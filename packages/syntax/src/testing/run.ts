import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { TOOLS_FOLDER } from "../../../../test/support/tools.ts";

const MODULES = join(import.meta.dirname, "../../../../node_modules");

/** An empty package that has this repository's dependencies. */
export function scratchProject() {
  const cwd = mkdtempSync(join(tmpdir(), "veto-syntax-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  symlinkSync(MODULES, join(cwd, "node_modules"));
  writeFileSync(join(cwd, "package.json"), "{}");
  return cwd;
}

/** Writes the files, and runs a shell command beside them. */
export function runIn(cwd, files, command) {
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text);
  const env = { PATH: `${MODULES}/.bin:${process.env.PATH}:${TOOLS_FOLDER}`, HOME: process.env.HOME, NO_COLOR: "1" };
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, env, encoding: "utf8" });
  return { status, output: stdout + stderr };
}
