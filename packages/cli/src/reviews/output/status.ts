import type { ReviewProgress, ReviewStatus } from "@veto/core";
import { oneLine } from "./lines.ts";

const DOING = new Map([
  ["fetch", "fetching the commits"],
  ["checkout", "checking out"],
  ["inspect", "reading the change"],
]);

/** Such as `running lint on the base`. */
export function doingOf({ stage, step, side }: ReviewProgress): string {
  if (step) return `running ${step}${side === "base" ? " on the base" : ""}`;
  return DOING.get(stage ?? "") ?? "running";
}

/** A review that is not done, on one line. What changes most comes first, since a terminal cuts the end. */
export function statusLine(status: ReviewStatus): string {
  const { id, state, title, worker, attempt = 1, last_fault } = status;
  const parts = [
    state === "running" ? doingOf(status) : state,
    attempt > 1 && `attempt ${attempt}`,
    worker && `worker ${worker}`,
  ];
  const fault = last_fault ? ` (last fault: ${last_fault.code})` : "";
  return oneLine(`${parts.filter(Boolean).join(", ")}${fault}: ${title ?? id}`);
}

/** A failure that has been seen, and that its reruns have yet to blame on the change. */
export function unconfirmedLine({ unconfirmed }: ReviewProgress): string | undefined {
  return unconfirmed && `Not yet confirmed: ${oneLine(unconfirmed, 500)}`;
}

export function faultLine({ last_fault }: ReviewProgress): string | undefined {
  return last_fault && `An attempt did not finish (${oneLine(last_fault.code)}): ${oneLine(last_fault.message, 500)}`;
}
