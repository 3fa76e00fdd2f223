import type { Witness } from "@veto/core";
import type { VNode } from "preact";

/** One input on which the old and the new code differ. */
export function WitnessFacts({ witness }: { witness: Witness }): VNode {
  return (
    <dl class="facts witness">
      <dt>Call</dt>
      <dd>{witness.call}</dd>
      <dt>Before</dt>
      <dd class="removed">{witness.old}</dd>
      <dt>Now</dt>
      <dd class="added">{witness.new}</dd>
    </dl>
  );
}
