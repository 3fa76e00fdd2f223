import type { Difference } from "../difference.ts";
import type { Value } from "../guest/protocol.ts";
import { type Edit, textOf } from "../program/edits.ts";
import { field, isTagged, originOf } from "../values/value.ts";

const DENIAL =
  /forbid|denied|unauthori[sz]ed|unauthenticated|permission|not (allowed|permitted|authori[sz]ed)|\b40[13]\b/i;
const ASKS_LEAVE =
  /^(can|may)[A-Z_]|^(is|has|check|verify)_?(admin|allowed|authori[sz]ed|authenticated|owner|permi\w+|access|role|signature|password|token)/i;
const THROW = /^(?!\s*(\/\/|#|\*)).*\b(throw|raise)\b/gm;

/** Whether the old code refused on purpose what the new code does. No new test can agree to that. */
export function isLostRefusal({ scenario, old, now, aspect }: Difference, cause: Edit[], all: Edit[]): boolean {
  const step = scenario.at(-1);
  if (!step || now.ending !== "returns") return false;
  if (old.ending === "throws") {
    const lost = (edits: Edit[]): number =>
      edits.reduce(
        (sum, edit) =>
          sum + (textOf(edit, "base").match(THROW)?.length ?? 0) - (textOf(edit, "head").match(THROW)?.length ?? 0),
        0,
      );
    // A `throw` that is still there, and now spares one more valid input, is how a program learns that input.
    return DENIAL.test(JSON.stringify(old.value)) || (lost(cause) > 0 && lost(all) > 0);
  }
  const name = step.member ?? String(originOf(scenario, step).keys?.at(-1));
  if (ASKS_LEAVE.test(name) && old.value === false && now.value === true) return true;
  return aspect === "value" && isDenial(old.value) && !isDenial(now.value);
}

function isDenial(value: Value): boolean {
  const statuses = isTagged(value)
    ? ["status", "statusCode", "status_code", "code"].map((key) => field(value, key))
    : [value];
  const last = isTagged(value) && value.kind === "tuple" ? value.items : [];
  return [...statuses, ...(last ?? [])].some((status) => status === 401 || status === 403);
}
