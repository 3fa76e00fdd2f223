// The last two steps of docs/how-to/verifying.md, against a real fleet and a stand-in for `gh`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { fleetForTest } from "../support/fleet.ts";
import { createRepository } from "../support/repository.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { blocksOf, ROOT, run } from "./programs.ts";

const GH = `#!/bin/sh
case "$2" in
  */pulls/7) echo "$PRESENT_HEAD" ;;
  */comments) echo "$OWN_COMMENT" ;;
  --method) echo "$3 $4" >> calls ;;
esac
`;

test("the documented workflow fails on a vetoed pull request, posts why, and answers a merge group", async () => {
  const [submit, comment] = parse(blocksOf("docs/how-to/verifying.md", "yaml")[0]).jobs.review.steps.slice(-2);
  const { client, url } = await fleetForTest();
  const repo = createRepository({ ".veto.yml": "test: { run: test ! -e broken }\n" });
  const [head, queued] = [repo.branch("fork", { broken: "yes" }), repo.branch("queued", { "fine.md": "" })];
  repo.git("update-ref", "refs/pull/7/head", head);
  repo.git("branch", "-D", "fork");
  const cwd = scratchFolder();
  writeFiles(cwd, {
    "bin/veto": { script: `#!/bin/sh\nexec '${process.execPath}' '${join(ROOT, "dist/veto.js")}' "$@"\n` },
    "bin/gh": { script: GH },
  });
  const { token } = await client.createToken({ name: "github", scopes: ["read", "submit"] });
  const runStep = (step, event, more = {}) => {
    const github = { event: { ...event, repository: { clone_url: `file://${repo.path}` } } };
    const context = { github, vars: { VETO_URL: url }, secrets: { VETO_TOKEN: token } };
    const valueAt = (path) => path.split(".").reduce((value, name) => value?.[name], context);
    const given = Object.entries(step.env).map(([name, text]) => [
      name,
      String(text.slice(4, -3).split(" || ").map(valueAt).find(Boolean) ?? ""),
    ]);
    const runner = { GITHUB_REPOSITORY: "team/app", GITHUB_RUN_NUMBER: "3", GITHUB_STEP_SUMMARY: "summary" };
    const env = { PATH: `${cwd}/bin:${process.env.PATH}`, HOME: cwd, ...runner, ...Object.fromEntries(given), ...more };
    return run("bash", ["-e", "-c", step.run], { cwd, env });
  };

  const title = 'Fix "it" $(touch ran)';
  const pull_request = { number: 7, title, base: { ref: "main" }, head: { sha: head } };
  expect(await runStep(submit, { pull_request })).toMatchObject({ code: 1 });
  for (const more of [{ PRESENT_HEAD: head }, { PRESENT_HEAD: head, OWN_COMMENT: "55" }, { PRESENT_HEAD: queued }]) {
    expect(await runStep(comment, { pull_request }, more)).toMatchObject({ code: 0 });
  }
  const fileText = (name) => readFileSync(join(cwd, name), "utf8");
  expect(fileText("calls")).toBe("POST repos/team/app/issues/7/comments\nPATCH repos/team/app/issues/comments/55\n");
  expect(fileText("comment.md")).toContain("tests_failed");

  const head_ref = `refs/heads/gh-readonly-queue/main/pr-7-${repo.base}`;
  const merge_group = { base_ref: "refs/heads/main", head_sha: queued, head_ref };
  expect(await runStep(submit, { merge_group })).toMatchObject({ code: 0 });
  expect((await client.list({ series: "team/app#7" })).reviews).toMatchObject([{ head: queued }, { title, head }]);
});
