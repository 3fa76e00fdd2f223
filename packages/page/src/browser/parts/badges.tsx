import type { Owner } from "@veto/core";
import type { VNode } from "preact";
import { OUTCOME_WORDS, OWNER_WORDS } from "../data/words.ts";

export type Standing = keyof typeof OUTCOME_WORDS;

export function OutcomeBadge({ standing }: { standing: Standing }): VNode {
  const { label, mark } = OUTCOME_WORDS[standing];
  return (
    <span class="badge" data-tone={standing}>
      <span aria-hidden="true">{mark}</span>
      {label}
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
