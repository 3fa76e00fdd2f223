import type { Side } from "@veto/diff";
import type { Patch } from "./patch.ts";
import type { Plan } from "./plan.ts";

export type SubstringObservation = ReturnType<typeof substrings>;

export interface Expectations {
  /** By whole lines. From plan 0.3, each substring stands here as the first line that holds it. */
  semantic: ReturnType<typeof wholeLines>;
  semantic_substrings?: SubstringObservation;
  semantic_removed_substrings?: SubstringObservation;
}

export function observeExpectations(patch: Patch, { backend }: Plan): Expectations {
  const added = [...(patch.diff?.lines("added") ?? [])];
  if ("required_added_text" in backend) return { semantic: wholeLines(backend.required_added_text, added) };
  const semantic_substrings = substrings("added", backend.required_added_substrings, added, patch);
  const standIns = semantic_substrings.matches.map(({ substring, matched_line }) => matched_line ?? substring);
  const ofAdded = { semantic: wholeLines([...new Set(standIns)], added), semantic_substrings };
  if (!("required_removed_substrings" in backend)) return ofAdded;
  const removed = [...(patch.diff?.lines("removed") ?? [])];
  return {
    ...ofAdded,
    semantic_removed_substrings: substrings("removed", backend.required_removed_substrings, removed, patch),
  };
}

function wholeLines(required: string[], lines: string[]) {
  return {
    required_added_text: required,
    observed_added_lines: lines,
    missing_added_text: required.filter((line) => !lines.includes(line)),
  };
}

function substrings(side: Side, required: string[], lines: string[], { refusal }: Patch) {
  const matches = required.map((substring) => ({
    substring,
    matched_line: lines.find((line) => line.includes(substring)) ?? null,
  }));
  return {
    semantic_mode: `${side}_line_substring_all`,
    [`required_${side}_substrings`]: required,
    [`observed_${side}_lines`]: lines,
    matches,
    missing_substrings: matches.filter(({ matched_line }) => matched_line === null).map(({ substring }) => substring),
    parse_error: refusal?.message ?? null,
  };
}
