import { spawnSync } from "node:child_process";
import { homedir, hostname } from "node:os";
import { delimiter, join } from "node:path";
import { toolsFolder } from "@veto/installation";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { GO_SAMPLES } from "./samples/go.ts";
import { JAVA_SAMPLES } from "./samples/java.ts";
import { NODE_SAMPLES } from "./samples/node.ts";
import { PYTHON_SAMPLES } from "./samples/python.ts";
import { RUST_SAMPLES } from "./samples/rust.ts";

/**
 * For each runner, a project whose tests go wrong in every usual way. `runs` are its commands, in order, by the name of
 * the recording that each prints. A sample with `prepare` needs more than `npm test` installs, or too much time.
 */
export const SAMPLES = { ...NODE_SAMPLES, ...PYTHON_SAMPLES, ...GO_SAMPLES, ...RUST_SAMPLES, ...JAVA_SAMPLES };

const MODULES = join(import.meta.dirname, "../../node_modules");

/** What each run prints, as if the project lay in /tree. */
export function runSample({ files, runs, prepare, env }) {
  const cwd = scratchFolder();
  writeFiles(cwd, { ...files, ...(!prepare && { node_modules: { link: MODULES } }) });
  const PATH = [join(cwd, "node_modules/.bin"), process.env.PATH, toolsFolder(process.env)].join(delimiter);
  const shell = (command) => spawnSync("sh", ["-c", command], { cwd, env: { PATH, HOME: homedir(), ...env } });
  const { status, stderr } = shell(prepare ?? "true");
  if (status !== 0) throw new Error(`${prepare}: ${stderr}`);
  const anonymous = (text) =>
    text
      .replaceAll(cwd, "/tree")
      .replaceAll(new RegExp(`(?:(?:\\.\\./)+|/)${MODULES.slice(1)}`, "g"), "/tree/node_modules")
      .replaceAll(`${homedir()}/`, "/home/user/")
      .replaceAll(`"${hostname()}"`, '"host"');
  return Object.entries(runs).map(([name, command]) => [name, anonymous(String(shell(command).stdout))]);
}
