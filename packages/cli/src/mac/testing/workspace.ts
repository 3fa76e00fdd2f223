import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createRepository } from "../../../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../../../test/support/scratch.ts";
import { startVeto } from "../../testing/run.ts";

export const draftOf = (fields) =>
  JSON.stringify({
    schema: "mac.worker_evidence.v1",
    status: "Complete",
    evidence_type: "review_verdict",
    verdict: "APPROVED",
    ...fields,
  });

/** A workspace as mac's host lays it out, with an approving draft and a checkout of the executor's commit. */
export function macWorkspace({ test = "grep -q new notes", bootstrap, metadata, files, committed } = {}) {
  const folder = scratchFolder();
  const repo = createRepository({ notes: "old\n", ".gitignore": "deps\n", ...committed }, join(folder, "checkout"));
  const head = repo.commit({ notes: "new\n" });
  const write = (changes) => writeFiles(folder, changes);
  const writeTask = (more, task) => {
    const review_context = { review_id: "review-1", executor_evidence_id: "evidence-1", reviewer_agent_id: "reviewer" };
    const contract = { repository_contract: { test: { command: test }, bootstrap } };
    write({ "task.json": JSON.stringify({ ...task, metadata: { review_context, ...contract, ...more } }) });
  };
  const writeClaim = (claim) =>
    write({ "executor-evidence.json": JSON.stringify({ metadata: { verification: { repo: claim } } }) });
  writeTask(metadata);
  writeClaim({ head_sha: head });
  write({ "mac-evidence.json": draftOf(), ...files });
  const variables = {
    VETO_DATA: scratchFolder(),
    MAC_TASK_WORKSPACE: folder,
    MAC_TASK_REPO_WORKTREE: repo.path,
    MAC_ATTESTATION_KEY: " key\n",
  };
  const start = (env) => startVeto(["mac", "finalize"], { env: { ...variables, ...env } });
  const finalize = async (env) => {
    const run = await start(env).finished;
    const path = join(folder, "mac-evidence.json");
    const text = existsSync(path) ? readFileSync(path, "utf8") : "null";
    return { ...run, text, evidence: JSON.parse(text) };
  };
  return { folder, repo, head, write, writeTask, writeClaim, start, finalize };
}
