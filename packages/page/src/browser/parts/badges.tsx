import type { Owner } from "@veto/core";
import type { VNode } from "preact";
import { OUTCOME_WORDS, OWNER_WORDS } from "../data/words.ts";

export type Standing = keyof typeof OUTCOME_WORDS;

export function OutcomeBadge({ standing, label }: { standing: Standing; label?: string }): VNode {
  const words = OUTCOME_WORDS[standing];
  return (
    <span class="badge" data-tone={standing}>
      <span aria-hidden="true">{words.mark}</span>
      {label ?? words.label}
    </span>
  );
}

export function OwnerBadge({ owner }: { owner: Owner }): VNode {
  return (
    <span class="badge" data-tone={owner}>
      {OWNER_WORDS[owner]}
    </span>
  );
}
