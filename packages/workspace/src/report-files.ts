import { readFile, stat } from "node:fs/promises";
import { InvalidReport, REPORT_LIMITS } from "@veto/reports";
import type { Captured, Sandbox } from "@veto/sandbox";

/** What was read, or a phrase that completes "the report …". */
export type Reading<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

const MAX_COLLECTED_BYTES = 32 * 2 ** 20;
const TOO_LARGE = `is larger than ${REPORT_LIMITS.bytes / 1024 / 1024} MB`;

export async function readingOf<Value>(read: () => Promise<Value>): Promise<Reading<Value>> {
  try {
    return { value: await read() };
  } catch (error) {
    if (error instanceof InvalidReport) return { problem: error.message };
    throw error;
  }
}

/** So that a report which came with the tree is never taken for a result. */
export async function removeReports(sandbox: Sandbox, pattern: string): Promise<void> {
  for (const path of new Set([...(await sandbox.find(pattern)), pattern])) await sandbox.remove(path);
}

export function outputOf(stdout: Captured | undefined): string[] {
  if (stdout?.cut) throw new InvalidReport(TOO_LARGE);
  return [new TextDecoder().decode(stdout?.bytes)];
}

/** The text of each file that matches. Their size is checked before any is read. */
export async function* readReports(sandbox: Sandbox, pattern: string): AsyncGenerator<string> {
  const paths = await sandbox.find(pattern);
  if (paths.length > REPORT_LIMITS.files) throw new InvalidReport(`has more than ${REPORT_LIMITS.files} files`);
  const files: string[] = [];
  let bytes = 0;
  for (const path of paths) {
    const file = await sandbox.locate(path);
    if (file === undefined) continue;
    files.push(file);
    bytes += (await stat(file)).size;
    if (bytes > REPORT_LIMITS.bytes) throw new InvalidReport(TOO_LARGE);
  }
  if (files.length === 0) throw new InvalidReport("was not written");
  for (const file of files) yield new TextDecoder().decode(await readFile(file).catch(unreadable));
}

/** The texts of the files that match, as far as they fit. */
export async function collectTexts(sandbox: Sandbox, pattern: string): Promise<string[]> {
  const texts: string[] = [];
  let bytes = 0;
  for (const path of (await sandbox.find(pattern)).slice(0, REPORT_LIMITS.files)) {
    const file = await sandbox.locate(path);
    const size = file === undefined ? Infinity : (await stat(file)).size;
    if (file === undefined || bytes + size > MAX_COLLECTED_BYTES) continue;
    bytes += size;
    texts.push(await readFile(file, "utf8"));
  }
  return texts;
}

/** The tests own the file and its mode, so a file that is closed to the worker is their doing. */
function unreadable(error: NodeJS.ErrnoException): never {
  throw error.code === "EACCES" ? new InvalidReport("may not be read") : error;
}
