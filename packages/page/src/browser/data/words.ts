import type { Outcome, State } from "@veto/core";
import { type Owner, REASONS, type ReasonInfo } from "@veto/core";

export const OUTCOME_WORDS: Record<
  Outcome | Exclude<State, "done">,
  { label: string; mark: string; meaning?: string }
> = {
  approved: { label: "Approved", mark: "✓" },
  passed: { label: "Passed", mark: "✓" },
  rejected: { label: "Rejected", mark: "✕", meaning: "This change must not land as it is." },
  inconclusive: {
    label: "Inconclusive",
    mark: "?",
    meaning: "It could not be judged. This is no fault of the change.",
  },
  not_reproduced: {
    label: "Not reproduced",
    mark: "✓",
    meaning: "The failure did not occur. No change is warranted.",
  },
  reproduced: { label: "Reproduced", mark: "!", meaning: "The failure is real at this commit." },
  cancelled: { label: "Cancelled", mark: "–", meaning: "The task was withdrawn before it was judged." },
  queued: { label: "Queued", mark: "○", meaning: "Waiting for a worker. The result will appear here." },
  running: { label: "Running", mark: "◐", meaning: "A worker has it. The result will appear here." },
};

export const OWNER_WORDS: Record<Owner, string> = {
  change: "Change",
  reviewer: "Reviewer",
  repository: "Repository",
  environment: "Environment",
};

const catalogue = new Map<string, ReasonInfo>(Object.entries(REASONS));

/** Undefined for a code that a later release signed. */
export function reasonInfo(code: string): ReasonInfo | undefined {
  return catalogue.get(code);
}

const STAGE_WORDS = new Map([
  ["fetch", "Fetching the repository"],
  ["inspect", "Reading the change"],
  ["checkout", "Checking out"],
  ["bootstrap", "Installing dependencies"],
  ["tests", "Testing the change"],
  ["control", "Testing the base"],
]);

export function stageLabel(stage: string): string {
  return STAGE_WORDS.get(stage) ?? stage;
}

export function sideLabel(side: string): string {
  return side === "head" ? "change" : side;
}
