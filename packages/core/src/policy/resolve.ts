import { z } from "zod";
import { InputError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { validate } from "../validate.ts";
import { parseYamlDocuments } from "../yaml.ts";
import { raisedTo } from "./minimum.ts";
import {
  POLICY_FILE,
  type Policy,
  type PolicySections,
  type PolicySource,
  policySchema,
  policySectionsSchema,
} from "./schema.ts";
import { stepsOf } from "./steps.ts";
import { assertNoToken } from "./written-tokens.ts";

const NO_VERSION_1 =
  "version: 1 is no longer supported. Remove it. For its behaviour, set merge: false, signoff: reject, " +
  "submodules: false, lfs: false, strength: {mutants: 0, canary: false, compare: false}, " +
  'paths: {unread: ["**"]}, and tolerate_base_failures: false in each step with a report';

/** What a task says about its policy: whole sections, and commands that replace only a section's `run`. */
export interface PolicyRequest {
  policy?: PolicySections | undefined;
  commands?: { bootstrap?: string | undefined; test?: string | undefined } | undefined;
  /** The tenant's, which the result is raised to. */
  minimum?: PolicySections | undefined;
}

/** Reads a policy file. Throws InputError. */
export function parsePolicyFile(bytes: Uint8Array, what: string = POLICY_FILE): PolicySections {
  const sections = readPolicyDocument(bytes, what);
  if (Object.keys(sections).length === 0)
    throw new InputError(`${what}: is empty; a policy needs a section such as test:`);
  const policy = validate(policySectionsSchema, sections, what);
  assertNoToken(policy, what);
  return policy;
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
  { policy: sections = {}, commands = {}, minimum }: PolicyRequest,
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
  const what = usesBase ? POLICY_FILE : "policy";
  const policy = raisedTo(validate(policySchema, merged, what), minimum);
  if (policy.version === 1) throw new InputError(`${what}: ${NO_VERSION_1}`);
  assertNoToken(policy, what);
  assertEnforceable(policy);
  return { policy, source: usesBase ? (usesTask ? "both" : "base") : baseFile && !usesTask ? "base" : "task" };
}

/** A rule that could never be checked is refused, so that nobody relies on it. */
function assertEnforceable(policy: Policy): void {
  for (const { field, report, must_pass, tolerate_base_failures } of stepsOf(policy)) {
    if (report || (must_pass.length === 0 && !tolerate_base_failures)) continue;
    const rule = must_pass.length > 0 ? "must_pass" : "tolerate_base_failures";
    throw new InputError(`policy: ${field}.${rule} needs ${field}.report, since an exit code names no test`);
  }
  const { coverage } = policy;
  if (!coverage) return;
  const { statements, branches, functions, lines, changed_lines } = coverage;
  if ((statements ?? branches ?? functions ?? lines ?? changed_lines) === undefined) {
    throw new InputError("policy: coverage needs a floor: statements, branches, functions, lines or changed_lines");
  }
}
