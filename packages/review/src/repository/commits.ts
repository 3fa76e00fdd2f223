import type { Commit } from "@veto/git";

export interface Commits {
  /** Undefined for a root commit of the default branch. */
  base: Commit | undefined;
  /** For a patch, the base that it is applied to. */
  head: Commit;
  integrates: Commit[];
  /** To be merged into the base before the head. */
  after: Commit[];
  policyFrom: Commit | undefined;
}
