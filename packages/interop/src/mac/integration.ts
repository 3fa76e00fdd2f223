import type { Mirror } from "@veto/git";
import { isObject } from "../python/json.ts";
import type { Checkout } from "./checkout.ts";
import { listOf, statusOf, textOf, valueAt } from "./values.ts";

/** A name such as HEAD would be an ancestor of anything. */
const HASH = /^[0-9a-f]{4,64}$/i;

export interface Integration {
  status: "pass" | "fail";
  required_child_evidence_ids: string[];
  verified_child_evidence_ids: string[];
  problems: string[];
}

interface Child {
  evidenceId: string;
  sha: string;
}

interface History {
  checkout: Checkout;
  /** Holds `head` and its true ancestors, free of the checkout's grafts and replacements. */
  mirror: Mirror;
  head: string;
}

/** Whether an integration commit holds the work of each child task. Undefined for a task in another phase. */
export async function checkIntegration(coordination: unknown, history: History): Promise<Integration | undefined> {
  if (textOf(valueAt(coordination, "phase")).toLowerCase() !== "integration") return undefined;
  const outputs = listOf(valueAt(coordination, "child_outputs")).map(toChildOrProblem);
  const children = outputs.filter((output) => typeof output !== "string");
  const problems = outputs.filter((output) => typeof output === "string");
  if (children.length === 0) problems.push("cooperative integration has no verifiable child commit inputs");
  const verified: string[] = [];
  for (const { evidenceId, sha } of children) {
    const problem = await problemWith(sha, history);
    if (problem) problems.push(`child evidence ${evidenceId} commit ${sha} ${problem}`);
    else verified.push(evidenceId);
  }
  return {
    status: statusOf(problems.length === 0),
    required_child_evidence_ids: children.map(({ evidenceId }) => evidenceId),
    verified_child_evidence_ids: verified,
    problems,
  };
}

function toChildOrProblem(output: unknown): Child | string {
  if (!isObject(output)) return "cooperative integration contains a malformed child output";
  const evidenceId = textOf(output.executor_evidence_id);
  const sha = textOf(valueAt(output, "repo.head_sha"));
  if (textOf(output.status) === "ready" && evidenceId && sha) return { evidenceId, sha };
  return `cooperative child ${textOf(output.task_id) || "unknown"} has no verifiable completed output`;
}

async function problemWith(sha: string, { checkout, mirror, head }: History): Promise<string | undefined> {
  const commit = HASH.test(sha) ? await checkout.commitOf(sha) : undefined;
  if (!commit?.startsWith(sha.toLowerCase())) return "is missing";
  const { exitCode } = await mirror.run(["merge-base", "--is-ancestor", commit, head]);
  return exitCode === 0 ? undefined : "is not an ancestor of the integrated HEAD";
}
