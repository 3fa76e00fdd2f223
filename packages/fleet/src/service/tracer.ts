import type { Assignment, Manifest, Report, Stage } from "@veto/core";

/** Records each service's share of a review's trace. */
export interface Tracer {
  /** Sends the spans that it still holds. */
  stop(): Promise<void>;
  accepted(assignment: Assignment): void;
  attempt(assignment: Assignment, number: number): AttemptTrace;
  /** Also ends the trace. `sinceMs` is when the finalizer took the report. */
  signed(manifest: Manifest, sinceMs: number): void;
}

type OnStage = (stage: Stage) => void;

export interface AttemptTrace {
  /** Returns a listener that opens a span for each stage, and then calls `next`. */
  following(next: OnStage | undefined): OnStage;
  /** With no report, the attempt ended before its checks did. */
  end(report?: Report): void;
}
