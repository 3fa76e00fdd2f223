// The tasks that stand for what a checkout holds now.
import { absoluteRepo, enclosingRepo } from "./files.ts";
import type { Fields } from "./flags.ts";

/** A review needs a change, so a trial adds prose, which no test notices and nobody is asked about. */
const HARMLESS_PATCH = `diff --git a/.veto-trial.md b/.veto-trial.md
new file mode 100644
--- /dev/null
+++ b/.veto-trial.md
@@ -0,0 +1 @@
+# This file exists only in the trial of a policy
`;

export function repoAt(repo: string | undefined, cwd: string): string {
  return repo === undefined ? enclosingRepo(cwd) : absoluteRepo(repo, cwd);
}

export function trialTask(repo: string): Fields {
  return { kind: "patch", repo, base: "HEAD", patch: HARMLESS_PATCH };
}
