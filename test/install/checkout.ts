import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A user's shell: without what `npm test` adds, such as the checkout's own programs on PATH. */
export const SHELL_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_.*(registry|proxy))|NODE_(ENV|PATH)$)/.test(name)),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
};

export async function run(cwd, [program, ...args], env = {}) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env: { ...SHELL_ENV, ...env } })).stdout;
  } catch (error) {
    throw new Error(`${error.message}${error.stdout}`);
  }
}

/** A folder that lasts for the whole test file. */
export function sharedFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-install-")));
  afterAll(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** The working tree as a fresh repository, so that nothing is built or installed where other tests are running. */
export async function copyCheckout(target) {
  const listed = await run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of listed.split("\0").filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, path), join(target, path));
  }
  const git = ["git", "-c", "user.name=Veto tests", "-c", "user.email=tests@veto.invalid"];
  for (const step of ["init -q", "add -A", "commit -qm Copy"]) {
    await run(target, [...git, ...step.split(" ")], { GIT_CONFIG_GLOBAL: "/dev/null" });
  }
}
