import { InputError } from "../errors.ts";
import { DEFAULT_POLICY, DEFAULT_STRENGTH, type Policy, type PolicySections, type StepPolicy } from "./schema.ts";
import { stepsOf } from "./steps.ts";

const union = <Item>(some: Item[] = [], others: Item[] = []): Item[] => [...new Set([...some, ...others])];
const common = <Item>(some: Item[] = [], others: Item[]): Item[] => some.filter((item) => others.includes(item));

/** The policy, made at least as strict as a tenant's minimum in each section that the minimum states. */
export function raisedTo(policy: Policy, minimum: PolicySections | undefined): Policy {
  if (!minimum) return policy;
  const { signers, strength, paths, patch, review, limits, warn, test, steps, coverage, workers } = minimum;
  const { bootstrap, image, toolchain, env, services } = minimum;
  return {
    ...policy,
    ...(minimum.merge && { merge: true }),
    ...(minimum.submodules && { submodules: true }),
    ...(minimum.lfs && { lfs: true }),
    ...(minimum.signoff === "reject" && { signoff: "reject" }),
    ...(minimum.reuse === false && { reuse: false }),
    ...(signers && { signers: common(policy.signers, signers) }),
    ...(warn && { warn: common(policy.warn, warn) }),
    ...(workers && { workers: union(policy.workers, workers) }),
    ...(strength && { strength: raisedStrength(policy.strength ?? DEFAULT_STRENGTH, strength) }),
    ...(paths && { paths: raisedPaths(policy.paths, paths) }),
    ...(patch && {
      patch: {
        must_add: union(policy.patch.must_add, patch.must_add),
        must_remove: union(policy.patch.must_remove, patch.must_remove),
      },
    }),
    ...(review && { review: raisedReview(policy.review, review) }),
    ...(limits && { limits: lowerLimits(policy.limits, limits) }),
    ...(coverage && { coverage: raisedFloors(policy.coverage, coverage) }),
    ...(test && { test: raisedStep(policy.test, test) }),
    ...(steps && { steps: { ...policy.steps, ...steps } }),
    ...(services && { services: { ...policy.services, ...services } }),
    ...(toolchain && { toolchain: { ...policy.toolchain, ...toolchain } }),
    ...(env && { env: { ...policy.env, ...env } }),
    ...(bootstrap && { bootstrap }),
    ...(image && { image }),
  };
}

/** Refuses a minimum that could not be combined with every policy. Throws InputError. */
export function assertEnforceableMinimum(minimum: PolicySections): void {
  const { allow = ["**"], forbid = [], ask = [] } = minimum.paths ?? {};
  if (minimum.version === 1) throw new InputError("minimum policy: version: 1 is no longer supported");
  if (allow.join() !== "**") throw new InputError("minimum policy: paths.allow cannot be combined; use paths.forbid");
  if ([...forbid, ...ask].some(isException))
    throw new InputError("minimum policy: a glob that starts with ! would loosen a repository's own list");
  stepsOf(raisedTo(DEFAULT_POLICY, minimum));
}

type Section<Name extends keyof Policy> = NonNullable<Policy[Name]>;

function raisedStrength(own: Section<"strength">, least: Section<"strength">): Section<"strength"> {
  return {
    mutants: Math.max(own.mutants, least.mutants),
    budget_s: Math.max(own.budget_s, least.budget_s),
    canary: own.canary || least.canary,
    compare: own.compare !== false || least.compare !== false,
  };
}

const isException = (glob: string): boolean => glob.startsWith("!");

function raisedPaths(own: Section<"paths">, least: Section<"paths">): Section<"paths"> {
  // A repository's exception would take paths out of the minimum's globs as well.
  const joined = (globs: string[] = [], more: string[] = []): string[] =>
    more.length > 0 ? union(globs, more).filter((glob) => !isException(glob)) : globs;
  const mayWaive = (glob: string): boolean => least.unread?.includes(glob) !== false || isException(glob);
  return {
    allow: own.allow,
    forbid: joined(own.forbid, least.forbid),
    ask: joined(own.ask, least.ask),
    unread: own.unread?.filter(mayWaive) ?? [],
  };
}

function raisedReview(own: Section<"review">, least: Section<"review">): Section<"review"> {
  return {
    ...own,
    required: own.required || least.required,
    bare: own.bare || least.bare,
    min_score: Math.max(own.min_score, least.min_score),
    coerce: least.coerce === "strict" ? "strict" : own.coerce,
  };
}

function lowerLimits(own: Section<"limits">, most: Section<"limits">): Section<"limits"> {
  return {
    memory_mb: Math.min(own.memory_mb, most.memory_mb),
    processes: Math.min(own.processes, most.processes),
    disk_mb: Math.min(own.disk_mb, most.disk_mb),
    log_mb: Math.min(own.log_mb, most.log_mb),
  };
}

/** The repository knows where its report is. */
function raisedFloors(own: Policy["coverage"], least: Section<"coverage">): Section<"coverage"> {
  const raised = { ...least, ...own };
  for (const measure of ["statements", "branches", "functions", "lines", "changed_lines"] as const) {
    const floor = least[measure];
    if (floor !== undefined) raised[measure] = Math.max(floor, raised[measure] ?? 0);
  }
  return raised;
}

/** The minimum's command runs, and the repository can only add demands to it. */
function raisedStep(own: StepPolicy | undefined, least: StepPolicy): StepPolicy {
  if (!own) return least;
  return {
    ...least,
    pin: own.pin || least.pin,
    prove: own.prove || least.prove,
    allow_removed: own.allow_removed && least.allow_removed,
    must_pass: least.report ? union(own.must_pass, least.must_pass) : least.must_pass,
    held_out: least.held_out ?? own.held_out,
  };
}
