import { z } from "zod";
import { choice, commandSchema } from "./fields.ts";
import { WARNABLE } from "./reasons.ts";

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
const name = z.string().regex(/^[a-z][\w-]{0,39}$/i, "expected a name of up to 40 letters, digits, - and _");
const variable = z.string().regex(/^[a-z_]\w{0,199}$/i, "expected a variable's name");
const scalar = z.union([z.string().max(32_768), z.number().transform(String), z.boolean().transform(String)]);
const env = z.record(variable, scalar.pipe(z.string().regex(/^[^\0]*$/, "must not hold a NUL")));

const bootstrap = z.strictObject({
  run: commandSchema,
  inputs: globs.optional().describe("The only files that bootstrap sees. Without it, it sees the whole tree."),
  network: z.boolean().default(false),
  timeout_s: seconds.default(900),
});

// A field that the first release lacks has no default here, which would alter the digest of its policies.
const step = z.strictObject({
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
  needs: z.array(name).max(50).optional().describe("The steps whose files this one sees."),
  when: globs.min(1).optional().describe("The step is skipped unless a changed path matches."),
  env: env.optional(),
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
  .strictObject({
    env,
    bootstrap,
    steps: z.record(name, step),
    test: step,
    coverage,
    paths,
    patch,
    review,
    limits,
    warn,
  })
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
export type StepPolicy = z.output<typeof step>;
export type BootstrapPolicy = z.output<typeof bootstrap>;
export type CoveragePolicy = z.output<typeof coverage>;
export type ReviewPolicy = z.output<typeof review>;
export type Limits = z.output<typeof limits>;

export const POLICY_SOURCES = ["base", "task", "both"] as const;
export type PolicySource = (typeof POLICY_SOURCES)[number];

export const DEFAULT_POLICY: Policy = policySchema.parse({});
