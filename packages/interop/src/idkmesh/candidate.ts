import { demand, WORKER_AT_FAULT } from "./hard-error.ts";

export interface CandidateFile {
  size: number;
  digest(): Promise<string>;
  read(): Promise<Buffer>;
}

/** `absent` is also anything but a regular file. */
export type Entry = CandidateFile | "absent" | "outside";

/** The worker's files, on disk or packed. */
export interface Candidate {
  /** The plan lies among them, where the worker could have written it. */
  holdsPlan: boolean;
  look(locator: string): Promise<Entry>;
}

const MAX_LOCATOR_LENGTH = 4096;

export function isSafeLocator(locator: string): boolean {
  return locator.length <= MAX_LOCATOR_LENGTH && !/^\/|\0|(?:^|\/)\.\.(?:$|\/)/.test(locator);
}

export async function fileAt(locator: string, candidate: Candidate): Promise<CandidateFile | undefined> {
  const entry = isSafeLocator(locator) ? await candidate.look(locator) : "outside";
  demand(
    entry !== "outside",
    WORKER_AT_FAULT,
    `the locator ${JSON.stringify(locator.slice(0, 200))} is not a path inside the candidate root`,
  );
  return entry === "absent" ? undefined : entry;
}
