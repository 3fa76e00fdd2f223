import { relative, resolve } from "node:path";
import type { Readable } from "node:stream";
import { normalizeRepo } from "@veto/core";
import type { Observation } from "./observation.ts";
import { follow } from "./sources/follow.ts";
import { type History, unreadManifests } from "./sources/history.ts";
import type { LogFormat } from "./sources/log-entry.ts";
import { observeManifest } from "./sources/manifest.ts";
import { Reader, type Reading } from "./sources/reader.ts";
import type { State } from "./state.ts";
import type { Tally } from "./tally/tally.ts";

export interface Sources {
  /** Relative to `cwd`; `-` is `stdin`. */
  files: readonly string[];
  cwd: string;
  stdin: Readable;
  format: LogFormat;
  /** Where Veto's own manifests are read. */
  history?: History | undefined;
  /** Leaves out what manifests say of other repositories. */
  repo?: string | undefined;
  /** Leaves out what happened longer ago. */
  maxAgeMs?: number | undefined;
}

export interface Gathering {
  resumes: boolean;
  signal?: AbortSignal | undefined;
  /** With this, a source that cannot be read is reported and the others go on. Without, it ends the cycle. */
  onProblem?: ((error: unknown) => void) | undefined;
}

/** Adds what is new in each source to the tally, and moves the places in `state`. */
export async function gather(sources: Sources, state: State, tally: Tally, options: Gathering): Promise<Reading[]> {
  const { files, cwd, stdin, format, history, repo, maxAgeMs } = sources;
  const { resumes, signal, onProblem } = options;
  const sinceMs = maxAgeMs === undefined ? undefined : Date.now() - maxAgeMs;
  const readings: Reading[] = [];

  const observe = (observation: Observation): boolean => {
    if (sinceMs !== undefined && (observation.timeMs ?? sinceMs) < sinceMs) return false;
    if (repo && observation.repo && normalizeRepo(repo) !== normalizeRepo(observation.repo)) return false;
    tally.add(observation);
    return true;
  };
  const readerNamed = (name: string): Reader => {
    const reader = new Reader(name, { format, observe, resumes: resumes && name !== "stdin" });
    readings.push(reader.reading);
    return reader;
  };
  const report = (error: unknown): void => {
    if (!onProblem || signal?.aborted) throw error;
    onProblem(error);
  };
  const readManifests = async (from: History): Promise<void> => {
    const reader = readerNamed("manifests");
    const unread = unreadManifests(from, state.manifests, { sinceMs, signal });
    for await (const manifest of unread) reader.take(observeManifest(manifest));
  };

  const readerFor = (path: string): Reader => readerNamed(path.startsWith(`${cwd}/`) ? relative(cwd, path) : path);
  const following = { previous: state.files, next: {}, readerFor, signal };
  for (const file of new Set(files)) {
    if (file === "-") await readerNamed("stdin").read(stdin, { offset: 0, line: 1 });
    else await follow(resolve(cwd, file), following).catch(report);
  }
  state.files = following.next;
  if (history) await readManifests(history).catch(report);
  return readings;
}
