import { z } from "zod";
import { accountSchema, fileListSchema } from "./account.ts";
import { behaviourSchema } from "./behaviour.ts";
import { digestSchema, nameSchema, tenantSchema } from "./fields.ts";
import { POLICY_SOURCES, policySchema, policySectionsSchema } from "./policy/schema.ts";
import { REASON_CODES } from "./reasons.ts";
import { signoffItemSchema } from "./signoff.ts";
import { taskSchema } from "./task.ts";

/** A task that has been accepted, with who sent it. */
export const assignmentSchema = z.object({
  id: nameSchema,
  tenant: tenantSchema,
  submitter: z.string(),
  accepted_at: z.iso.datetime(),
  task: taskSchema,
  /** Set when the submitter may not choose the policy: `base` must be on one of these. `HEAD` is the default branch. */
  trusted_branches: z.array(z.string()).optional(),
  /** The tenant's prefixes, for a local repository: only the worker can see where its links lead. */
  allowed_repos: z.array(z.string()).optional(),
  /** The tenant's minimum, which neither the repository's policy nor the task's can lower. */
  minimum_policy: policySectionsSchema.optional(),
});
export type Assignment = z.infer<typeof assignmentSchema>;

/** The commits that a task's refs meant on its first attempt. */
export const resolvedCommitsSchema = z.object({
  base: z.string().optional(),
  head: z.string().optional(),
  integrates: z.array(z.string()).optional(),
});
export type ResolvedCommits = z.infer<typeof resolvedCommitsSchema>;

const subjectSchema = z
  .object({
    repo: z.string(),
    base: z.string(),
    merge_base: z.string(),
    head: z.string(),
    tree: z.string(),
    /** Present if `tree` is the merge of `head` into `base`. */
    merged: z.boolean(),
    /** The commits that were merged into `base` before `head`. */
    after: z.array(z.string()),
    /** The commit that gave the policy, if `base` did not. */
    policy_from: z.string(),
    integrates: z.array(z.string()),
    patch_digest: digestSchema,
  })
  .partial();
export type Subject = z.infer<typeof subjectSchema>;

/** The step that a reason is about, and the few lines of its log that show the cause. */
export const causeShape = { step: z.string().optional(), excerpt: z.string().optional() };

const objectionSchema = z.object({
  code: z.enum(REASON_CODES),
  message: z.string(),
  ...causeShape,
  /** With this, a policy that asks for sign-offs puts the objection to a person. */
  item: signoffItemSchema.optional(),
});
export type Objection = z.infer<typeof objectionSchema>;

export const warningSchema = z.object({ code: z.string(), message: z.string() });
export type Warning = z.infer<typeof warningSchema>;

/** What one check saw. It has no status of its own: `decide` derives one from the objections and the policy. */
const checkSchema = z.object({
  name: z.string(),
  message: z.string(),
  objections: z.array(objectionSchema),
  skipped: z.boolean().optional(),
});
export type Check = z.infer<typeof checkSchema>;

const namedTests = z.object({
  count: z.int(),
  /** The first few. The blob `artifacts.test_results` lists them all. */
  first: z.array(
    z.object({
      name: z.string(),
      suite: z.string().optional(),
      message: z.string().optional(),
      file: z.string().optional(),
      line: z.int().optional(),
      excerpt: z.string().optional(),
      /** Of a flaky test: `base` if it was seen to flake without the change, and otherwise `head`. */
      side: z.string().optional(),
    }),
  ),
});
export type NamedTests = z.infer<typeof namedTests>;

const testSummarySchema = z.object({
  total: z.int(),
  passed: z.int(),
  failed: z.int(),
  skipped: z.int(),
  /** Those of the above whose results were taken from an earlier run. */
  reused: z.int().optional(),
  newly_failing: namedTests,
  failing_on_base: namedTests,
  fixed: namedTests,
  removed: namedTests,
  renamed: namedTests,
  flaky: namedTests,
});
export type TestSummary = z.infer<typeof testSummarySchema>;

const ratio = z.object({ covered: z.int(), total: z.int() });
/** By measure: statements, branches, functions, lines or changed_lines, which also lists what is `uncovered`. */
const coverageSummarySchema = z.record(
  z.string(),
  z.object({
    floor: z.number(),
    head: ratio,
    base: ratio.optional(),
    uncovered: z.array(z.object({ file: z.string(), lines: z.array(z.int()) })).optional(),
  }),
);
export type CoverageSummary = z.infer<typeof coverageSummarySchema>;

/** `mutants` were tried and built. `unbuilt` ones count for nothing, and those `left` were over the number or the time. */
const strengthSchema = z.object({
  mutants: z.int(),
  caught: z.int(),
  unbuilt: z.int(),
  left: z.int(),
  survivors: z.array(z.object({ file: z.string(), line: z.int(), from: z.string(), to: z.string() })),
});
export type Strength = z.infer<typeof strengthSchema>;

/** What a finding's command did. `reproduced` counts the failures that showed the symptom. */
const reproductionSchema = z.object({
  command: z.string(),
  runs: z.int(),
  failures: z.int(),
  reproduced: z.int(),
  exit_codes: z.array(z.int().nullable()),
});
export type Reproduction = z.infer<typeof reproductionSchema>;

export const STAGES = ["fetch", "checkout", "inspect", "bootstrap", "tests", "control"] as const;
export type Stage = (typeof STAGES)[number];

export const CACHES = ["mirror", "checkout", "layer", "base_result", "image"] as const;
export type CacheName = (typeof CACHES)[number];

export const runRecordSchema = z.object({
  worker: z.string(),
  /** `bubblewrap`; `none` under --unsafe-no-sandbox; `unused` when no command ran. */
  sandbox: z.string(),
  attempts: z.int(),
  started_at: z.iso.datetime(),
  finished_at: z.iso.datetime(),
  stage_ms: z.record(z.string(), z.number()).optional(),
  /** How each limit was enforced, such as `{memory: "rlimit"}`. */
  limits: z.record(z.string(), z.string()).optional(),
  /** The policy's image, and each service's own, as NAME@DIGEST. */
  image: z.string().optional(),
  service_images: z.record(z.string(), z.string()).optional(),
  /** The version that was found of each tool in the policy's `toolchain`. */
  toolchain: z.record(z.string(), z.string()).optional(),
  /** The hosts that an install reached, as HOST:PORT. */
  hosts: z.array(z.string()).optional(),
  /** The steps whose result on the change is, in all or in part, that of an earlier run. */
  reused: z.array(z.string()).optional(),
  /** The commands that this review ran, in order. */
  commands: z
    .array(
      z.object({
        step: z.string(),
        side: z.string(),
        exit_code: z.int().nullable(),
        duration_ms: z.number(),
        /** Present if another worker ran it. */
        worker: z.string().optional(),
      }),
    )
    .optional(),
});
export type RunRecord = z.infer<typeof runRecordSchema>;

/** The parts of a report that pass into the manifest as they are. */
export const evidenceShape = {
  subject: subjectSchema,
  artifacts: z.record(z.string(), digestSchema),
  account: accountSchema.optional(),
  behaviour: behaviourSchema.optional(),
  /** Present if a test flaked on the base: whether that base is accepted code, whose flakes may be recorded. */
  base_trusted: z.boolean().optional(),
  tests: testSummarySchema.optional(),
  /** The same for each other step that has a report. */
  step_tests: z.record(z.string(), testSummarySchema).optional(),
  coverage: coverageSummarySchema.optional(),
  strength: strengthSchema.optional(),
  reproduction: reproductionSchema.optional(),
};

export type Evidence = z.infer<z.ZodObject<typeof evidenceShape>>;

/** What the checks saw. It holds no outcome. */
export const reportSchema = assignmentSchema.extend({
  ...evidenceShape,
  /** The files in which the two trees differ, which the account has to cover. */
  changed: fileListSchema.optional(),
  /** Null when the review ended before the policy could be read. */
  policy: policySchema.nullable(),
  policy_source: z.enum(POLICY_SOURCES).nullable(),
  checks: z.array(checkSchema),
  warnings: z.array(warningSchema),
  /** Why the task was withdrawn, if it was. */
  cancelled: z.string().optional(),
  run: runRecordSchema,
});
export type Report = z.infer<typeof reportSchema>;

/** The report of a task that no check got to see: it was withdrawn, or it ran out of attempts. */
export function unreviewedReport(
  assignment: Assignment,
  ending: { cancelled: string } | { objection: Objection },
  run: RunRecord,
): Report {
  const { task } = assignment;
  return {
    ...assignment,
    subject: task.kind === "bundle" || task.repo === undefined ? {} : { repo: task.repo },
    artifacts: {},
    policy: null,
    policy_source: null,
    checks:
      "objection" in ending
        ? [{ name: "delivery", message: ending.objection.message, objections: [ending.objection] }]
        : [],
    warnings: [],
    ...("cancelled" in ending && ending),
    run,
  };
}
