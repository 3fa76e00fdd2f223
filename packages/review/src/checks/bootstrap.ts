import { KINDS } from "@veto/core";
import { isGreen } from "@veto/workspace";
import { blame, whatHappened } from "../steps/blame.ts";
import { type CheckDefinition, passing, seen } from "./check.ts";

/** The change is blamed for a failure only once the base has passed the same step, here and now. */
export const bootstrap: CheckDefinition<"sandbox"> = {
  name: "bootstrap",
  needs: "sandbox",
  kinds: KINDS,
  demandedBy: (rules) => rules.bootstrap !== undefined,
  docs: { when: "`bootstrap` is set", reasons: ["bootstrap_failed", "limit_exceeded", "base_broken"] },
  async run({ review, rules, change, workspace }) {
    const first = await workspace.bootstrap("head");
    if (!first || !rules.bootstrap) return passing("bootstrap passed earlier on the same inputs");
    await review.attach("bootstrap_log", first.log);
    if (isGreen(first)) return passing("bootstrap passes");

    const step = { ...rules.bootstrap, name: "bootstrap" };
    const base = change.base && (await workspace.bootstrap("base", true));
    if (base) await review.attach("base_bootstrap_log", base.log);
    const objection = blame(step, first, base, rules);
    if (review.assignment.task.kind === "finding") return seen([{ ...objection, code: "reproducer_unusable" }]);
    if (objection.code === "base_broken") return seen([objection]);
    // The registry may have been down only for the first run. And if both sides have the same inputs, the control has
    // just made the layer that the change needs.
    const second = await workspace.bootstrap("head");
    if (second) await review.attach("bootstrap_log", second.log);
    if (second && !isGreen(second)) return seen([blame(step, second, base, rules)]);
    review.warn("bootstrap_flaky", `bootstrap ${whatHappened(step, first, rules)}, and passed when it ran again`);
    return passing("bootstrap passes");
  },
};
