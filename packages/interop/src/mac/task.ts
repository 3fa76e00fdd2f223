import { join, resolve } from "node:path";
import { InputError } from "@veto/core";
import { isObject, type JsonObject } from "../python/json.ts";
import { readJsonFile } from "./files.ts";
import { textOf, valueAt } from "./values.ts";

const NO_TASK = "review finalizer requires a review task and review_context";
const CONTRACTS = [
  "execution_contract",
  "execution_contract.repository_contract",
  "origin.repository_contract",
  "repository_contract",
];

/** What mac's host hands over, in variables and in the task file. */
export interface MacTask {
  workspace: string;
  checkout: string | undefined;
  key: string;
  /** Under the names that they have in the output. */
  ids: { review_id: string; reviewed_evidence_id: string; signed_by: string };
  bootstrap: { command: string; creates: unknown } | undefined;
  testCommand: string;
  coordination: unknown;
}

/** Throws InputError if there is no task, or nothing to sign it with. */
export async function readMacTask(env: NodeJS.ProcessEnv, cwd: string): Promise<MacTask> {
  const pathIn = (name: string): string | undefined =>
    textOf(env[name]) ? resolve(cwd, textOf(env[name])) : undefined;
  const workspace = pathIn("MAC_TASK_WORKSPACE");
  if (!workspace) throw new InputError(`${NO_TASK}: MAC_TASK_WORKSPACE is not set`);
  const task = await readTaskFile(pathIn("MAC_TASK_FILE") ?? join(workspace, "task.json"));
  const key = textOf(env.MAC_ATTESTATION_KEY);
  const ids = idsOf(task, env);
  assertPresent({
    MAC_ATTESTATION_KEY: key,
    "the reviewer id (owner_agent_id, reviewer_agent_id or MAC_WORKER_AGENT_ID)": ids.signed_by,
    "review_context.review_id": ids.review_id,
    "review_context.executor_evidence_id": ids.reviewed_evidence_id,
  });
  const bootstrap = stepOf(task, "bootstrap");
  return {
    workspace,
    checkout: pathIn("MAC_TASK_REPO_WORKTREE"),
    key,
    ids,
    bootstrap: bootstrap && { command: textOf(bootstrap.command), creates: bootstrap.creates },
    testCommand: textOf(stepOf(task, "test")?.command) || "scripts/run-contract-tests.sh",
    coordination: valueAt(task, "metadata.coordination"),
  };
}

async function readTaskFile(path: string): Promise<JsonObject> {
  const { object, error } = await readJsonFile(path);
  const task = object && "task" in object ? object.task : object;
  if (isObject(task) && isObject(valueAt(task, "metadata.review_context"))) return task;
  throw new InputError(`${NO_TASK}: ${error ?? `${path} has no metadata.review_context object`}`);
}

function idsOf(task: JsonObject, env: NodeJS.ProcessEnv): MacTask["ids"] {
  const inContext = (path: string): string => textOf(valueAt(task, `metadata.review_context.${path}`));
  return {
    review_id: inContext("review_id"),
    reviewed_evidence_id: inContext("executor_evidence_id"),
    signed_by:
      textOf(task.owner_agent_id) ||
      inContext("reviewer_agent_id") ||
      inContext("review_claim.reviewer_agent_id") ||
      textOf(env.MAC_WORKER_AGENT_ID) ||
      textOf(env.MAC_AGENT_ID),
  };
}

function assertPresent(values: Record<string, string>): void {
  const missing = Object.keys(values).filter((name) => !values[name]);
  if (missing.length > 0) throw new InputError(`cannot sign without ${missing.join(", ")}`);
}

function stepOf(task: JsonObject, step: "bootstrap" | "test"): JsonObject | undefined {
  return CONTRACTS.map((contract) => valueAt(task, `metadata.${contract}.${step}`))
    .filter(isObject)
    .find(({ command }) => textOf(command));
}
