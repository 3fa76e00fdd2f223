import { TEST_STEP } from "@veto/core";
import { type Entry, type Fleet, LiveReview } from "@veto/fleet";
import type { ReviewOptions } from "@veto/review";

export function startLive({ fleet, name }: { fleet: Fleet; name: string }, entry: Entry): LiveReview {
  const live = new LiveReview(fleet.redis, entry.assignment, { worker: name, attempt: entry.starts });
  if (entry.lastWasLost) live.noteFault("worker_lost", "the worker that held this review stopped answering");
  return live;
}

/** The callbacks through which a review tells `live` what it is doing. */
export function liveHooks(
  live: LiveReview,
): Pick<ReviewOptions, "onStage" | "onCommand" | "onOutput" | "onUnconfirmed"> {
  let gap = "";
  return {
    onStage: (stage) => live.update({ stage, step: undefined, side: undefined }),
    onCommand(command, side) {
      // `run.commands` has the first release's name for the step that a policy and a reason call `test`.
      const step = command === "tests" ? TEST_STEP : command;
      live.update({ step, side });
      live.print(`${gap}[veto: ${step} on the ${side === "base" ? "base" : "change"}]\n`);
      gap = "\n";
    },
    onUnconfirmed: (unconfirmed) => live.update({ unconfirmed }),
    onOutput: (chunk) => live.print(chunk),
  };
}
