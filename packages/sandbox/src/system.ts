import { execFile } from "node:child_process";
import { promisify } from "node:util";

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/run/current-system/sw/bin";

/** Runs one of the system's own tools, whatever the worker's PATH puts before it. */
export async function system(program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { env: { PATH: SYSTEM_PATH, LC_ALL: "C" } });
  return stdout;
}
