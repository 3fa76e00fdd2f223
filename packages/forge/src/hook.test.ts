import { createHmac } from "node:crypto";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { hintIn, isSignedHook } from "./hook.ts";

const examplesOf = (event) =>
  createRequire(import.meta.url)("@octokit/webhooks-examples").find(({ name }) => name === event).examples;
const body = Buffer.from("{}");
const hmac = (secret) => createHmac("sha256", secret).update(body).digest("hex");

test.for([
  ["gitea", (secret) => ({ "x-gitea-signature": hmac(secret) })],
  ["github", (secret) => ({ "x-hub-signature-256": `sha256=${hmac(secret)}` })],
  ["gitlab", (secret) => ({ "x-gitlab-token": secret })],
])("a delivery from %s counts only with the secret", ([kind, headersFor]) => {
  const answers = [headersFor("right"), headersFor("wrong"), {}].map((headers) =>
    isSignedHook(kind, "right", headers, body),
  );
  expect(answers).toEqual([true, false, false]);
});

test("each of GitHub's published deliveries names its repository, and its pull request if it has one", () => {
  for (const event of ["pull_request", "pull_request_review", "push", "merge_group"]) {
    expect(examplesOf(event).length).toBeGreaterThan(0);
    for (const payload of examplesOf(event)) {
      expect(hintIn("github", payload, "veto")).toEqual({
        mergeGroup: event === "merge_group" || undefined,
        repository: payload.repository.full_name,
        pull: payload.pull_request?.number,
      });
    }
  }
});

test("a comment is a hint only if it is on a pull request, and is not Veto's own", () => {
  const [onIssue] = examplesOf("issue_comment").filter(
    ({ action, issue }) => action === "created" && !issue.pull_request,
  );
  const onPull = { ...onIssue, issue: { ...onIssue.issue, pull_request: {} } };
  const own = { ...onPull, sender: { login: "Veto" } };
  const command = { ...own, comment: { body: "/veto merge" } };
  const hints = [onIssue, onPull, own, command, null].map((payload) => hintIn("github", payload, "veto")?.pull);
  expect(hints).toEqual([undefined, onPull.issue.number, undefined, onPull.issue.number, undefined]);
});

test("a status names its commit, unless Veto set it", () => {
  const [status] = examplesOf("status");
  expect(["veto", status.sender.login].map((account) => hintIn("github", status, account)?.head)).toEqual([
    status.sha,
    undefined,
  ]);
});

test("GitLab's deliveries name the merge request by its number in the project", () => {
  const hint = (payload) => hintIn("gitlab", { project: { path_with_namespace: "a/b/c" }, ...payload }, "veto");
  expect(hint({ object_kind: "merge_request", object_attributes: { id: 900, iid: 3 } })).toEqual({
    repository: "a/b/c",
    pull: 3,
  });
  expect(hint({ object_kind: "note", object_attributes: { note: "Hi" }, merge_request: { iid: 4 } }).pull).toBe(4);
  expect(hint({ object_kind: "pipeline", object_attributes: { iid: 9, sha: "abc" } })).toEqual({
    repository: "a/b/c",
    head: "abc",
  });
  expect(hint({ object_kind: "push" })).toEqual({ repository: "a/b/c" });
  expect(hint({ object_kind: "note", object_attributes: { note: "On an issue" } })).toBeUndefined();
});
