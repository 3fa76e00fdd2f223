import { DEFAULT_POLICY, sha256 } from "../index.ts";

export const PATCH = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n";
const TIME = "2026-01-01T00:00:00.000Z";

/** The report of a diff-only review whose checks passed. */
export function patchReport(id, { task = {}, ...fields } = {}) {
  return {
    id,
    tenant: "default",
    submitter: "operator",
    accepted_at: TIME,
    task: { kind: "patch", patch: PATCH, ...task },
    subject: { patch_digest: sha256(PATCH) },
    artifacts: {},
    policy: DEFAULT_POLICY,
    policy_source: "task",
    checks: ["patch", "paths"].map((name) => ({ name, message: "", objections: [] })),
    warnings: [],
    run: { worker: "w1", sandbox: "unused", attempts: 1, started_at: TIME, finished_at: TIME },
    ...fields,
  };
}

export const attemptReport = (id, score, fields = {}) =>
  patchReport(id, { task: { series: "loop", review: { pass: false, score, next_hint: `after ${id}` } }, ...fields });
