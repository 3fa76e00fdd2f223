import { z } from "zod";
import { type Blobs, digestOf } from "./digest.ts";
import { InputError, TooLargeError } from "./errors.ts";
import { blobRefSchema, choice, commandSchema, digestSchema, nameSchema, refSchema } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { KINDS } from "./outcome.ts";
import { digestedForm } from "./policy/digest.ts";
import { policySectionsSchema } from "./policy/schema.ts";
import { assertNoToken } from "./policy/written-tokens.ts";
import { repoSchema } from "./repo.ts";
import { validate } from "./validate.ts";

export const PRIORITIES = ["high", "normal", "low"] as const;

export const CONFIDENCES = ["low", "medium", "high"] as const;
export type Confidence = (typeof CONFIDENCES)[number];

const label = z.union(
  [z.string().max(1024), z.number().transform(String), z.boolean().transform(String)],
  "expected text of up to 1,024 characters, a number, true or false",
);

const common = {
  id: nameSchema.optional(),
  review: z
    .union([z.string(), z.record(z.string(), z.unknown())], "expected the reply as text or as an object")
    .optional(),
  policy: policySectionsSchema.optional(),
  commands: z
    .strictObject({ bootstrap: commandSchema.optional(), test: commandSchema.optional() })
    .optional()
    .describe("Replaces only `run` in those sections of the policy."),
  series: nameSchema.optional(),
  supersede: z.boolean().optional(),
  sequence: z
    .int()
    .min(0)
    .optional()
    .describe("The attempt's place in its series. With it, `supersede` goes by this number and not by arrival."),
  signoffs: z
    .strictObject({ series: nameSchema.optional(), items: z.array(digestSchema).max(5000).optional() })
    .optional()
    .describe("For a replay: counts the sign-offs of that series, and only those of these items."),
  follows: nameSchema.optional().describe("The review whose sign-off this one follows. It is no new attempt."),
  priority: choice(PRIORITIES).optional(),
  labels: z
    .record(z.string().min(1).max(200), label.pipe(z.string()))
    .refine((labels) => Object.keys(labels).length <= 64, "at most 64")
    .optional(),
};

const inRepo = {
  repo: repoSchema,
  base: refSchema.optional(),
  refs: z
    .strictObject({ head: z.string().max(1024).optional(), base: z.string().max(1024).optional() })
    .optional()
    .describe("The branches to show for a head and a base that are given by their hashes."),
  integrates: z.array(refSchema).max(256).optional(),
  whole: z.boolean().optional().describe("Runs every step whole, and reuses no result."),
  merge: z
    .boolean()
    .optional()
    .describe("Judges the merge into the base's tip, or does not, whatever the policy says."),
};

const hash = z.string().regex(/^[0-9a-f]{40}$/, "expected a commit's whole hash, in lower case");

const commitTask = z.strictObject({
  kind: z.literal("commit"),
  ...inRepo,
  head: refSchema,
  after: z
    .array(hash)
    .max(256)
    .optional()
    .describe("Commits that are merged into the base, in order, before the head."),
  policy_from: hash.optional().describe("The commit that gives the policy, in place of the base."),
  propose_policy: z
    .boolean()
    .optional()
    .describe("If the base has no policy file, uses the one that veto init would write."),
  ...common,
});

const patchTask = z.strictObject({
  kind: z.literal("patch"),
  ...inRepo,
  repo: repoSchema.optional(),
  patch: z.union([z.string(), blobRefSchema], "expected the diff's text or {blob: DIGEST}"),
  ...common,
});

/** `candidate_root` names a blob that holds the folder's files, as `packBundle` writes it. */
const bundleTask = z.strictObject({
  kind: z.literal("bundle"),
  bundle: z.strictObject({
    work_unit: blobRefSchema,
    result_manifest: blobRefSchema,
    evaluator_plan: blobRefSchema,
    candidate_root: blobRefSchema,
  }),
  ...common,
});

const finding = z.strictObject({
  title: z.string().min(1).max(1024),
  confidence: choice(CONFIDENCES),
  reproduce: commandSchema.optional(),
  symptom: z.string().min(1).max(4096).optional(),
  evidence: z.array(z.string().max(8192)).max(50).optional(),
});

const findingTask = z.strictObject({
  kind: z.literal("finding"),
  repo: repoSchema,
  base: refSchema.optional(),
  head: refSchema,
  finding,
  ...common,
  review: z.never("a finding takes no review").optional(),
});

export const taskSchema = z.discriminatedUnion("kind", [commitTask, patchTask, bundleTask, findingTask], {
  error: (issue) => (issue.code === "invalid_union" ? `expected one of ${KINDS.join(", ")}` : "expected a task object"),
});

export type Task = z.output<typeof taskSchema>;
export type TaskInput = z.input<typeof taskSchema>;
export type CommitTask = z.output<typeof commitTask>;
export type PatchTask = z.output<typeof patchTask>;
export type BundleTask = z.output<typeof bundleTask>;
export type FindingTask = z.output<typeof findingTask>;

/** Checks a task from outside. Throws InputError. */
export function parseTask(value: unknown, what = "task"): Task {
  const task = validate(taskSchema, foldKind(value), what, LIMITS.taskValues);
  assertNoToken({ policy: task.policy, commands: "commands" in task && task.commands }, what);
  const objection = objectionTo(task);
  if (objection) throw new InputError(`${what}: ${objection}`);
  const excess = excessOf(task);
  if (excess) throw new TooLargeError(`${what}: ${excess}`);
  return task;
}

function foldKind(value: unknown): unknown {
  if (typeof value !== "object" || value === null || !("kind" in value) || typeof value.kind !== "string") return value;
  return { ...value, kind: value.kind.trim().toLowerCase() };
}

function objectionTo(task: Task): string | undefined {
  if (task.supersede && task.series === undefined) return "supersede needs a series";
  if (task.kind === "commit" && task.after && !(task.merge && task.base)) return "after needs a base and merge: true";
  if (task.sequence !== undefined && task.series === undefined) return "sequence needs a series";
  if (task.kind === "patch" && task.repo === undefined && (task.base ?? task.integrates ?? task.merge) !== undefined) {
    return "base, integrates and merge need a repo";
  }
  // Otherwise the task would pass, and seem to have passed the command.
  if (task.commands && repoOf(task) === undefined) {
    return "a diff with no repository is only read, so its commands (--test, --bootstrap) cannot run: give --repo";
  }
  return undefined;
}

function excessOf(task: Task): string | undefined {
  if (task.labels && Buffer.byteLength(Object.entries(task.labels).flat().join("")) > LIMITS.labelBytes) {
    return `labels: larger than ${LIMITS.labelBytes / 1024} KB together`;
  }
  const bytes = Buffer.byteLength(JSON.stringify({ ...task, patch: undefined }));
  return bytes > LIMITS.taskBytes ? `larger than ${LIMITS.taskBytes / 1024} KB without its patch` : undefined;
}

/** The task as it is queued and signed: a long patch is moved to the store. */
export async function withLargeFieldsAsBlobs(task: Task, blobs: Pick<Blobs, "put">): Promise<Task> {
  if (task.kind !== "patch" || typeof task.patch !== "string") return task;
  if (Buffer.byteLength(task.patch) <= LIMITS.inlinePatchBytes) return task;
  return { ...task, patch: { blob: await blobs.put(Buffer.from(task.patch)) } };
}

/** The digests of the blobs that a task names. */
export function blobsOf(task: Task): string[] {
  if (task.kind === "bundle") return Object.values(task.bundle).map(({ blob }) => blob);
  return task.kind === "patch" && typeof task.patch !== "string" ? [task.patch.blob] : [];
}

export function repoOf(task: Task): string | undefined {
  return task.kind === "bundle" ? undefined : task.repo;
}

/** Two submissions under one id are the same review exactly when this is equal. */
export function contentDigest(task: Task): string {
  return digestOf({ ...task, id: undefined, policy: task.policy && digestedForm(task.policy) });
}
