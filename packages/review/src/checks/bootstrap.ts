import type { Check } from "@veto/core";
import type { Execution } from "@veto/sandbox";
import type { Comparison } from "../repository/comparison.ts";
import type { Review } from "../review.ts";
import type { Bootstrapper } from "../workbench/bootstrapper.ts";
import { howItEnded } from "../workbench/ending.ts";
import { objecting, passing } from "./check.ts";

/** Bootstraps the change. It is blamed for a failure only once the base has passed the same step, here and now. */
export async function checkBootstrap(
  review: Review,
  bootstrapper: Bootstrapper,
  { base, head }: Pick<Comparison, "base" | "head">,
): Promise<Check> {
  const first = await bootstrapper.prepare(head, "head");
  if ("layer" in first) return bootstrapped(first.cached);
  if (base) {
    review.enter("control");
    const control = await bootstrapper.prepareAfresh(base, "base");
    if ("failure" in control) {
      const message = `bootstrap ${howItEnded(control.failure)} on the base too`;
      return objecting("bootstrap", "base_broken", message);
    }
    review.enter("bootstrap");
  }
  // The registry may have been down only for the first run. And if both sides have the same inputs, the control has
  // just made the layer that the change needs.
  const alike = base !== undefined && bootstrapper.keyOf(base) === bootstrapper.keyOf(head);
  if (!bootstrapper.rules.network && !alike) return blame(first.failure, base !== undefined);
  const second = await bootstrapper.prepare(head, "head");
  if ("failure" in second) return blame(second.failure, base !== undefined);
  review.warn("bootstrap_flaky", `bootstrap ${howItEnded(first.failure)}, and passed when it ran again`);
  return bootstrapped(false);
}

export function bootstrapped(cached: boolean): Check {
  return passing("bootstrap", cached ? "bootstrap passed earlier on the same inputs" : "bootstrap passes");
}

function blame(failure: Execution, hasBase: boolean): Check {
  const code = failure.ending === "exited" || failure.ending === "timeout" ? "bootstrap_failed" : "limit_exceeded";
  return objecting("bootstrap", code, `bootstrap ${howItEnded(failure)}${hasBase ? ", and passes on the base" : ""}`);
}
