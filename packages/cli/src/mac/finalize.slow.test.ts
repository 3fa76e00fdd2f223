import { sha256 } from "@veto/core";
import { isSignedWith, readObject } from "@veto/interop/testing";
import { describe, expect, test } from "vitest";
import { draftOf, macWorkspace } from "./testing/workspace.ts";

const FAILED = "independent bootstrap, tests, or CodeGraph failed";
const NO_CHECKOUT = { MAC_TASK_REPO_WORKTREE: "" };
const statuses = ({ checks }) => checks.map(({ name, status }) => `${name} ${status}`);

test("an approval with green tests is signed, with the draft's remarks and nothing else of it", async () => {
  const draft = draftOf({ summary: "é", llm: { temperature: "ONE" }, extra: 1 }).replace('"ONE"', "1.0");
  const { head, writeClaim, finalize } = macWorkspace({ files: { "mac-evidence.json": draft } });
  writeClaim({
    head_sha: head,
    remote_ref: "refs/heads/x",
    files_changed: ["a.md", "./src/a.PY", "src/a.PY", "go.mod"],
  });
  const { code, out, text, evidence } = await finalize();
  expect([code, out, evidence.extra]).toEqual([0, "", undefined]);
  expect(evidence).toMatchObject({
    verdict: "approved",
    signed_by: "reviewer",
    worktree_digest: sha256(`${head}|refs/heads/x|approved`),
    tests: [{ command: "grep -q new notes", returncode: 0, status: "pass" }],
    codegraph: { reason: "hint_unavailable", relevant_files: ["src/a.PY", "go.mod"] },
  });
  expect(text).toMatch(/"temperature": 1\.0\n.*"summary": "\\u00e9"/s);
  expect(isSignedWith(readObject(Buffer.from(text), "it"), "key")).toBe(true);
});

test.each([
  [{ feedback: " Fine. " }, "false", `Fine.; ${FAILED}`],
  [{ findings: [] }, "false", FAILED],
  [{ verdict: "rejected", feedback: "No." }, "false", "No."],
  [{ verdict: "rejected" }, "true", "semantic reviewer rejected the executor result"],
  [{ verdict: "maybe" }, "true", "review agent did not produce a valid semantic verdict"],
  [{ status: "draft", summary: "Half done." }, "true", undefined],
])("the draft %j with the test %j is a rejection that says %j", async (fields, command, feedback) => {
  const { code, evidence } = await macWorkspace({
    test: command,
    files: { "mac-evidence.json": draftOf(fields) },
  }).finalize();
  expect([code, evidence.verdict, evidence.feedback]).toEqual([0, "rejected", feedback]);
});

test("the checkout must be there, and at the very commit", async () => {
  const { folder, repo, head, writeClaim, finalize } = macWorkspace();
  const problemOf = async (head_sha, env) => {
    writeClaim({ head_sha });
    return (await finalize(env)).evidence.feedback;
  };
  expect(await problemOf(head, NO_CHECKOUT)).toBe("exact review checkout is unavailable");
  expect(await problemOf(head, { MAC_TASK_REPO_WORKTREE: `${folder}/task.json` })).toContain("unavailable");
  for (const absent of ["0".repeat(40), "--all", "a\0", 7]) expect(await problemOf(absent)).toContain("not present");
  for (const other of [repo.base, "HEAD", head.slice(0, 12)]) expect(await problemOf(other)).toContain("not match");
});

test("work outside a repository needs only a valid draft", async () => {
  const { write, writeClaim, finalize } = macWorkspace();
  writeClaim(null);
  expect((await finalize()).evidence).toMatchObject({ verdict: "approved", tests: null });
  write({ "mac-evidence.json": "[]" });
  expect(statuses((await finalize()).evidence)).toEqual(["semantic_review fail", "review_verdict_finalizer fail"]);
});

test.each([null, "{", "[]", '{"metadata": "x"}'])("the executor evidence %j is a rejection", async (content) => {
  const { evidence, err } = await macWorkspace({ files: { "executor-evidence.json": content } }).finalize();
  expect(evidence).toMatchObject({ verdict: "rejected", feedback: "executor evidence is missing or unreadable" });
  expect(err).toContain("executor-evidence.json");
});

test("the reviewer's id and the test command come from the first place that has one", async () => {
  const { writeTask, finalize } = macWorkspace({
    committed: { "scripts/run-contract-tests.sh": { script: "exit 3" } },
  });
  const review_context = { review_id: 12, executor_evidence_id: "e", reviewer_agent_id: [] };
  writeTask({ review_context, repository_contract: {} });
  expect((await finalize({ MAC_AGENT_ID: "last" })).evidence).toMatchObject({
    review_id: "12",
    signed_by: "last",
    tests: [{ returncode: 3 }],
  });
  const origin = { repository_contract: { test: { command: "[[ bash ]]" } } };
  writeTask({ execution_contract: { test: { command: " " } }, origin }, { owner_agent_id: "owner" });
  expect((await finalize()).evidence).toMatchObject({
    signed_by: "owner",
    tests: [{ command: "[[ bash ]]", returncode: 0 }],
  });
});

test("an integration commit must hold each child's commit", async () => {
  const { repo, writeTask, finalize } = macWorkspace();
  const apart = repo.branch("apart", { other: "x" });
  const child = (id, head_sha) => ({ status: "ready", executor_evidence_id: id, repo: { head_sha } });
  const integrate = async (...child_outputs) => {
    writeTask({ coordination: { phase: "integration", child_outputs } });
    return (await finalize()).evidence;
  };
  expect(await integrate(child("a", repo.base))).toMatchObject({ verdict: "approved" });
  expect((await integrate()).integration.problems).toEqual([
    "cooperative integration has no verifiable child commit inputs",
  ]);
  const evidence = await integrate(
    child("a", repo.base),
    child("b", apart),
    child("c", "HEAD"),
    1,
    {},
    { task_id: "t" },
  );
  expect([evidence.verdict, statuses(evidence)[1]]).toEqual(["rejected", "cooperative_integration fail"]);
  expect(evidence.integration).toEqual({
    status: "fail",
    required_child_evidence_ids: ["a", "b", "c"],
    verified_child_evidence_ids: ["a"],
    problems: [
      "cooperative integration contains a malformed child output",
      "cooperative child unknown has no verifiable completed output",
      "cooperative child t has no verifiable completed output",
      `child evidence b commit ${apart} is not an ancestor of the integrated HEAD`,
      "child evidence c commit HEAD is missing",
    ],
  });
});

describe("with no verdict to sign, it exits 1, names the cause and leaves the draft", () => {
  test.each([
    [{}, { MAC_ATTESTATION_KEY: " " }, "without MAC_ATTESTATION_KEY"],
    [{ metadata: { review_context: {} } }, {}, "reviewer id.*review_id, review_context.executor_evidence_id"],
    [{ metadata: { review_context: [] } }, {}, "requires a review task and review_context"],
    [{}, { MAC_TASK_FILE: "/absent.json" }, "requires a review task and review_context: /absent.json"],
    [{}, { MAC_TASK_WORKSPACE: "" }, "MAC_TASK_WORKSPACE"],
    [{}, { VETO_DATA: "/dev/null/data" }, "/dev/null/data"],
  ])("%j %j", async (options, env, says) => {
    const { code, err, text } = await macWorkspace(options).finalize(env);
    expect([code, text]).toEqual([1, draftOf()]);
    expect(err).toMatch(new RegExp(`${says}.*review finalizer did not produce mac-evidence.json`, "s"));
  });
});

describe("a second run", () => {
  async function vetoed(files) {
    const workspace = macWorkspace({ files });
    return { ...workspace, first: await workspace.finalize(NO_CHECKOUT) };
  }

  test("approves once the checkout is fixed", async () => {
    const { first, finalize } = await vetoed();
    expect([first.evidence.verdict, (await finalize()).evidence.verdict]).toEqual(["rejected", "approved"]);
  });

  test("still knows that there was no draft", async () => {
    const { first, finalize } = await vetoed({ "mac-evidence.json": null });
    expect(first.evidence.semantic_verdict).toBe("invalid");
    expect((await finalize(NO_CHECKOUT)).text).toBe(first.text);
  });

  test.each([
    ["a newer draft", ({ write }) => write({ "mac-evidence.json": draftOf({ verdict: "rejected" }) })],
    ["an edited output", ({ write, first }) => write({ "mac-evidence.json": first.text.replace("exact", "the") })],
    ["another review's task", ({ writeTask }) => writeTask({}, { owner_agent_id: "someone-else" })],
    ["the loss of the kept draft", ({ write }) => write({ "mac-evidence.draft.json": null })],
  ])("does not go back to the kept approval after %s", async (_, change) => {
    const workspace = await vetoed();
    change(workspace);
    expect((await workspace.finalize()).evidence.verdict).toBe("rejected");
  });

  test("does not let an edit of the kept draft undo a signed rejection", async () => {
    const { write, finalize } = await vetoed({ "mac-evidence.json": draftOf({ verdict: "rejected" }) });
    write({ "mac-evidence.draft.json": draftOf() });
    expect((await finalize()).evidence.verdict).toBe("rejected");
  });
});
