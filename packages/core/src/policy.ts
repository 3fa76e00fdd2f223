import { z } from "zod";
import { InputError } from "./errors.ts";
import { choice, commandSchema } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { WARNABLE } from "./reasons.ts";
import { validate } from "./validate.ts";
import { parseYamlDocuments } from "./yaml.ts";

export const POLICY_FILE = ".veto.yml";

const texts = z.array(z.string().min(1).max(4096)).max(2000);
const inTree = z
  .string()
  .min(1)
  .max(1024)
  .refine(
    (path) => !path.startsWith("/") && !path.split("/").includes(".."),
    "must be relative to the tree's root, with no ..",
  );
const globs = z.array(inTree).max(2000);
const seconds = z.number().positive().max(86_400);
const percent = z.number().min(0).max(100);

const bootstrap = z.strictObject({
  run: commandSchema,
  inputs: globs.optional().describe("The only files that bootstrap sees. Without it, it sees the whole tree."),
  network: z.boolean().default(false),
  timeout_s: seconds.default(900),
});

const test = z.strictObject({
  run: commandSchema,
  timeout_s: seconds.default(1800),
  retries: z.int().min(0).max(100).default(0),
  report: z
    .strictObject({
      format: choice(["junit", "tap"]),
      path: inTree.optional().describe("A file or a glob. Without it, standard output."),
    })
    .optional(),
  files: globs.default(["test/**"]),
  pin: z.boolean().default(false),
  prove: z.boolean().default(false),
  must_pass: texts.default([]),
  allow_removed: z.boolean().default(false),
  tolerate_base_failures: z.boolean().default(false),
  harness: globs.optional().describe("Default: .veto.yml and the usual runners' hooks and settings. [] turns it off."),
});

const coverage = z.strictObject({
  format: choice(["istanbul", "lcov", "cobertura"]),
  path: inTree,
  statements: percent.optional(),
  branches: percent.optional(),
  functions: percent.optional(),
  lines: percent.optional(),
});

const review = z.strictObject({
  required: z.boolean().default(false),
  min_score: z.number().min(0).max(1).default(0),
  coerce: choice(["strict", "lenient"]).default("strict"),
  bare: z.boolean().default(false),
  plateau: z
    .strictObject({ window: z.int().min(2).max(100).default(3), min_gain: z.number().min(0).max(1).default(0.02) })
    .prefault({}),
});

const limits = z.strictObject({
  memory_mb: z.int().min(16).max(16_777_216).default(4096),
  processes: z.int().min(4).max(1_000_000).default(1024),
  disk_mb: z.int().min(1).max(16_777_216).default(8192),
  log_mb: z.number().positive().max(64).default(8),
});

const paths = z.strictObject({ allow: globs.default(["**"]), forbid: globs.default([]) });
const patch = z.strictObject({ must_add: texts.default([]), must_remove: texts.default([]) });
const warn = z.array(choice(WARNABLE));

/** A policy as it is written: every section is optional, and a section that is there is whole. */
export const policySectionsSchema = z
  .strictObject({ bootstrap, test, coverage, paths, patch, review, limits, warn })
  .partial();

/** A policy as it is applied. */
export const policySchema = policySectionsSchema.extend({
  paths: paths.prefault({}),
  patch: patch.prefault({}),
  review: review.prefault({}),
  limits: limits.prefault({}),
  warn: warn.default([]),
});

export type PolicySections = z.output<typeof policySectionsSchema>;
export type Policy = z.output<typeof policySchema>;
export type TestPolicy = z.output<typeof test>;
export type BootstrapPolicy = z.output<typeof bootstrap>;
export type CoveragePolicy = z.output<typeof coverage>;
export type ReviewPolicy = z.output<typeof review>;
export type Limits = z.output<typeof limits>;

export const POLICY_SOURCES = ["base", "task", "both"] as const;
export type PolicySource = (typeof POLICY_SOURCES)[number];

/** What a task says about its policy: whole sections, and commands that replace only a section's `run`. */
export interface PolicyRequest {
  policy?: PolicySections | undefined;
  commands?: { bootstrap?: string | undefined; test?: string | undefined } | undefined;
}

export const DEFAULT_POLICY: Policy = policySchema.parse({});

/** Reads a policy file. Throws InputError. */
export function parsePolicyFile(bytes: Uint8Array, what: string = POLICY_FILE): PolicySections {
  return validate(policySectionsSchema, readPolicyDocument(bytes, what), what);
}

function readPolicyDocument(bytes: Uint8Array, what: string): Record<string, unknown> {
  if (bytes.length > LIMITS.policyBytes) throw new InputError(`${what}: larger than ${LIMITS.policyBytes / 1024} KB`);
  const [document = {}, ...others] = parseYamlDocuments(new TextDecoder().decode(bytes), what);
  if (others.length > 0) throw new InputError(`${what}: holds several YAML documents; a policy is one`);
  const sections = validate(
    z.record(z.string(), z.unknown(), "expected sections such as test: and paths:"),
    document,
    what,
  );
  // A heading whose lines are all commented out is null in YAML, and says nothing.
  return Object.fromEntries(Object.entries(sections).filter(([, section]) => section !== null));
}

/** The policy to apply, from the task and from the base's policy file if it has one. Throws InputError. */
export function resolvePolicy(
  { policy: sections = {}, commands = {} }: PolicyRequest,
  baseFile?: Uint8Array,
): { policy: Policy; source: PolicySource } {
  const fromBase = baseFile ? readPolicyDocument(baseFile, POLICY_FILE) : {};
  const fromTask = Object.fromEntries(Object.entries(sections).filter(([, section]) => section !== undefined));
  const usesBase = Object.keys(fromBase).some((name) => !(name in fromTask));
  const merged = { ...fromBase, ...fromTask };
  let usesTask = Object.keys(fromTask).length > 0;
  for (const [name, run] of Object.entries(commands)) {
    if (run === undefined) continue;
    merged[name] = Object.assign({}, merged[name], { run });
    usesTask = true;
  }
  const policy = validate(policySchema, merged, usesBase ? POLICY_FILE : "policy");
  assertEnforceable(policy);
  return { policy, source: usesBase ? (usesTask ? "both" : "base") : baseFile && !usesTask ? "base" : "task" };
}

/** A rule that could never be checked is refused, so that nobody relies on it. */
function assertEnforceable({ test, coverage }: Policy): void {
  if (test && !test.report && (test.must_pass.length > 0 || test.tolerate_base_failures)) {
    const field = test.must_pass.length > 0 ? "must_pass" : "tolerate_base_failures";
    throw new InputError(`policy: test.${field} needs test.report, since an exit code names no test`);
  }
  if (!coverage) return;
  if (
    [coverage.statements, coverage.branches, coverage.functions, coverage.lines].every((floor) => floor === undefined)
  ) {
    throw new InputError("policy: coverage needs a floor: statements, branches, functions or lines");
  }
}
