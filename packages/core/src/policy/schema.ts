// A policy as people write it, and as its digest covers it. Give a new field its default in rules.ts or steps.ts: one
// here would alter the digest of every policy.
import { z } from "zod";
import { choice, commandSchema, refSchema } from "../fields.ts";
import { imageSchema } from "../image.ts";
import { WARNABLE } from "../reasons.ts";
import { repoSchema } from "../repo.ts";
import { secretNameSchema } from "../secrets.ts";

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
const env = z.record(variable, scalar.pipe(z.string().regex(/^[^\0]*$/, "must not contain a NUL")));

/** Letter case does not count. */
export const workerLabelSchema = z
  .string()
  .regex(/^[a-zA-Z0-9][\w.=/-]{0,62}$/, "expected a label of up to 63 letters, digits and . = / - _")
  .toLowerCase();

const bootstrap = z.strictObject({
  run: commandSchema,
  inputs: globs.optional().describe("The only files that bootstrap sees. Without it, it sees the whole tree."),
  network: z.boolean().default(false),
  timeout_s: seconds.default(900),
  secrets: z
    .array(secretNameSchema)
    .max(50)
    .optional()
    .describe("Given to it as variables. `veto secret set` stores one."),
});

const step = z.strictObject({
  run: commandSchema,
  dir: inTree.optional().describe("The folder that it runs in. Default: the tree's root."),
  timeout_s: seconds.default(1800),
  retries: z.int().min(0).max(100).default(0),
  report: z
    .strictObject({
      format: choice(["junit", "tap", "go", "libtest", "jest"]),
      path: inTree.optional().describe("A file or a glob. Without it, standard output."),
    })
    .optional(),
  files: globs.default(["test/**"]),
  pin: z.boolean().default(false),
  prove: z.boolean().default(false),
  must_pass: texts.default([]),
  allow_removed: z.boolean().default(false),
  tolerate_base_failures: z.boolean().optional().describe("Default: true for a step with a report."),
  harness: globs
    .optional()
    .describe("Files to guard besides the usual runners' hooks and settings. [] guards .veto.yml alone."),
  needs: z.array(name).max(50).optional().describe("The steps whose files this one sees."),
  services: z.array(name).max(20).optional().describe("The services that start before each run, in this order."),
  when: globs.min(1).optional().describe("The step is skipped unless a changed path matches."),
  env: env.optional(),
  select: commandSchema
    .refine((command) => command.includes("{files}"), "must contain {files}, where the test files go")
    .optional()
    .describe("Runs only some test files, and writes the same report."),
  isolated: z.boolean().optional().describe("The runner gives each test file a process or module registry of its own."),
  shards: z
    .int()
    .min(1)
    .max(64)
    .optional()
    .describe("Up to this many idle workers share the run. It needs `select` and `isolated`."),
  rerun_s: seconds.optional().describe("The time for reruns that tell a flake from a failure. Default: 600."),
  held_out: z
    .strictObject({ repo: repoSchema.optional(), ref: refSchema.default("HEAD"), files: globs.min(1) })
    .optional()
    .describe("Hidden tests, which are added to the tree for one more run and never shown."),
});

const service = z
  .strictObject({
    run: commandSchema.optional().describe("Default: the image's own command."),
    image: imageSchema.optional().describe("Default: the policy's."),
    ready: commandSchema.optional().describe("Runs beside the service, again and again, until it exits with 0."),
    timeout_s: seconds.default(60).describe("The time that it has to become ready."),
    env: env.optional(),
    volumes: z
      .array(z.string().regex(/^\/[^\0]{1,1024}$/, "expected an absolute path"))
      .max(20)
      .optional()
      .describe("Folders of the image that it may write to, besides those that the image declares."),
  })
  .refine(({ run, image }) => run !== undefined || image !== undefined, "needs run or image");

const toolchain = z.record(
  z.string().regex(/^[a-z][\w.+-]{0,39}$/i, "expected a program's name"),
  z.preprocess(
    (version) => (Number.isInteger(version) ? String(version) : version),
    z.string("expected a version in quotes, since YAML reads 3.10 as 3.1").regex(/\S/, "must not be blank").max(200),
  ),
);

const coverage = z.strictObject({
  format: choice(["istanbul", "lcov", "cobertura", "jacoco", "go"]),
  path: inTree,
  statements: percent.optional(),
  branches: percent.optional(),
  functions: percent.optional(),
  lines: percent.optional(),
  changed_lines: percent.optional().describe("The minimum coverage of the lines that the change adds."),
});

const strength = z.strictObject({
  mutants: z.int().min(0).max(1000).default(8),
  canary: z.boolean().default(true),
  compare: z.boolean().optional().describe("Runs the old code against the new. Default: true."),
  budget_s: seconds.default(600).describe("No mutant starts after this long."),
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

const paths = z.strictObject({
  allow: globs.default(["**"]),
  forbid: globs.default([]),
  ask: globs.optional().describe("Always put to a person, beside the usual sensitive paths."),
  unread: globs
    .optional()
    .describe("Never asked about. It yields to `ask`, and waives neither the contract nor the harness."),
});
const signer = z.string().regex(/^(writers|@[\w.-]+(\/[\w.-]+)*)$/i, "expected @USER, @ORG/TEAM or writers");
const patch = z.strictObject({ must_add: texts.default([]), must_remove: texts.default([]) });
const warn = z.array(choice(WARNABLE));

const sections = z
  .strictObject({
    version: z.literal([1, 2], "expected the number 2; a higher one needs a newer release of Veto"),
    merge: z.boolean().describe("Judges the merge into the base's tip. Default: true."),
    signoff: choice(["ask", "reject"]).describe(
      "Whether what a person could accept is a question or a rejection. Default: ask.",
    ),
    signers: z
      .array(signer)
      .max(200)
      .describe("Who may sign off on a pull request, besides code owners and maintainers."),
    reuse: z.boolean().describe("Takes results from earlier runs that read the same files. Default: true."),
    image: imageSchema.describe("The commands' root file system, in place of the worker's."),
    toolchain: toolchain.describe("The versions that the commands must find."),
    env,
    bootstrap,
    services: z.record(name, service),
    steps: z.record(name, step),
    test: step,
    submodules: z.boolean().describe("Checks submodules out. Default: true."),
    lfs: z.boolean().describe("Fetches Git LFS files. Default: true."),
    strength,
    coverage,
    paths,
    patch,
    review,
    limits,
    workers: z.array(workerLabelSchema).max(16).describe("The labels that the worker must have."),
    warn,
  })
  .partial();

/** A policy as it is written: every section is optional, and a section that is there is whole. */
export const policySectionsSchema = sections;

/** A whole policy, as a manifest records it. */
export const policySchema = sections.extend({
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
export type ServicePolicy = z.output<typeof service>;
export type CoveragePolicy = z.output<typeof coverage>;
export type ReviewPolicy = z.output<typeof review>;
export type Limits = z.output<typeof limits>;

export const POLICY_SOURCES = ["base", "task", "both"] as const;
export type PolicySource = (typeof POLICY_SOURCES)[number];

export const DEFAULT_POLICY: Policy = policySchema.parse({});
export const DEFAULT_STRENGTH = strength.parse({});
