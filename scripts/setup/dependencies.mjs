import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, say } from "./run.mjs";

const STAMP = join(ROOT, "node_modules/.veto-lockfile");

/** Brings node_modules in line with the lockfile, unless it was installed from this very one. */
export function installDependencies() {
  const wanted = createHash("sha256")
    .update(readFileSync(join(ROOT, "package-lock.json")))
    .digest("hex");
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === wanted) return;
  say("installing the dependencies");
  const command = existsSync(join(ROOT, "node_modules")) ? ["install", "--no-save"] : ["ci"];
  // No dependency needs its install script, and Veto's own would start this again. The other flags undo what an outer
  // `npm install --global`, `npm pack --dry-run` or NODE_ENV=production hands down.
  const flags = ["--ignore-scripts", "--include=dev", "--global=false", "--location=project", "--dry-run=false"];
  run("npm", [...command, ...flags, `--prefix=${ROOT}`, "--no-audit", "--no-fund"]);
  writeFileSync(STAMP, wanted);
}
