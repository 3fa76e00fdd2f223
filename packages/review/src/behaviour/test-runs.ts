import { FOLDER } from "@veto/behaviour";
import type { Edits, RunRequest } from "@veto/workspace";
import type { StepToRun } from "../blame/runs.ts";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";

/** A run that records calls is stopped after so many times the run of the change. */
const PATIENCE = { factor: 6, atLeastS: 30 };

export function withPatience({ step, head }: JudgedStep): StepToRun {
  const seconds = Math.max(PATIENCE.atLeastS, (PATIENCE.factor * head.durationMs) / 1000);
  return { ...step, timeout_s: Math.min(step.timeout_s, seconds), coverage: undefined };
}

/** Null removes a file. */
export async function editsFrom({ change }: SandboxContext, texts: Map<string, string | null>): Promise<Edits> {
  const edits = new Map<string, { bytes: Uint8Array; executable: boolean } | undefined>();
  for (const [path, text] of texts) {
    edits.set(path, text === null ? undefined : await change.sources.head.fileWith(path, text));
  }
  return edits;
}

/** Adds the files that record or replay calls, and collects what they write. */
export function withGuest(files: Map<string, string>): Pick<RunRequest, "scratch" | "collect"> {
  return { scratch: new Map([...files].map(([path, text]) => [path, Buffer.from(text)])), collect: `${FOLDER}/*.out` };
}
