import type { VetoClient } from "@veto/client";
import type { Confidence, Outcome } from "@veto/core";
import { Filer, type FilingOptions, statusOf } from "./filing/filer.ts";
import type { ScanResult } from "./finding.ts";
import { gather, type Sources } from "./gather.ts";
import { select } from "./select.ts";
import type { Reading } from "./sources/reader.ts";
import { emptyState, loadState, type State, saveState } from "./state.ts";
import { confidenceOf, type Group } from "./tally/group.ts";
import { Tally } from "./tally/tally.ts";

export interface Scan {
  sources: Sources;
  /** Fewer sightings than this are no finding. */
  minCount: number;
  budget: number;
  /** Without it, nothing is remembered and every source is read from its start. */
  statePath?: string | undefined;
  submit?: (FilingOptions & { client: VetoClient }) | undefined;
}

export interface CycleHooks {
  signal?: AbortSignal | undefined;
  /** With this, a source that cannot be read does not end the cycle. */
  onProblem?(error: unknown): void;
  onRead?(reading: Reading): void;
  /** Called when a task is filed, and again in the first cycle after it has ended. */
  onTask?(event: { task: string; confidence: Confidence; outcome: Outcome | "filed" }): void;
}

/** Reads what is new, and reports and files the best findings. */
export async function scanOnce(scan: Scan, hooks: CycleHooks = {}): Promise<ScanResult> {
  const { sources, minCount, budget, statePath, submit } = scan;
  const { signal, onProblem } = hooks;
  const state = statePath ? await loadState(statePath) : emptyState();
  const tally = new Tally(state.groups);

  const readings = await gather(sources, state, tally, { resumes: statePath !== undefined, signal, onProblem });
  for (const reading of readings) hooks.onRead?.(reading);
  try {
    const groups = tally.groups().filter(({ count }) => count >= minCount);
    if (submit) await settle(state, groups, submit.client, hooks);
    const selection = await select(groups, budget, submit && trackingFiler(state, submit, hooks));
    return { schema: "veto.scan.v1", ...selection, overflowed: tally.overflowed, sources: readings };
  } finally {
    // Also when the fleet is down: what was read stays read, and the next cycle files it.
    if (statePath) await saveState(statePath, { ...state, groups: tally.worthKeeping() });
  }
}

function trackingFiler(
  state: State,
  submit: NonNullable<Scan["submit"]>,
  { signal, onTask }: CycleHooks,
): Pick<Filer, "obstacleTo" | "file"> {
  const filer = new Filer(submit.client, submit, signal);
  return {
    obstacleTo: (group) => filer.obstacleTo(group),
    async file(group) {
      const filing = await filer.file(group);
      if (filing.status === "filed") {
        const pending = { task: filing.task, confidence: confidenceOf(group) };
        state.pending.push(pending);
        onTask?.({ ...pending, outcome: "filed" });
      }
      return filing;
    },
  };
}

/** Learns how earlier tasks ended. One that the fleet has lost is forgotten, so that it is filed again. */
async function settle(
  state: State,
  groups: Group[],
  client: VetoClient,
  { signal, onTask }: CycleHooks,
): Promise<void> {
  for (const pending of state.pending) {
    const status = await statusOf(client, pending.task, signal);
    if (status && !status.manifest) continue;
    state.pending = state.pending.filter((other) => other !== pending);
    const outcome = status?.manifest?.outcome;
    if (outcome) onTask?.({ ...pending, outcome });
    const group = groups.find(({ filed }) => filed?.task === pending.task);
    if (group?.filed) group.filed = outcome && { ...group.filed, outcome };
  }
}
