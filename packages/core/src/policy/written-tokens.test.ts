import { expect, test } from "vitest";
import { parseTask } from "../task.ts";
import { resolvePolicy } from "./resolve.ts";
import { tokensWrittenIn } from "./written-tokens.ts";

const token = (prefix, length = 36) => prefix + "aB3".repeat(20).slice(0, length);
const fieldsOf = (policy) => tokensWrittenIn(policy).map(({ path }) => path.join("."));

test.each(["ghp_", "github_pat_", "glpat-", "npm_", "pypi-Ag", "xoxb-1", "hf_", "sk-ant-"])(
  "a token that starts with %s is found in any command or variable",
  (prefix) => {
    const policy = {
      env: { KEY: token(prefix) },
      bootstrap: { run: `git clone https://${token(prefix)}@example.test/a` },
      steps: { lint: { run: "true", select: `T=${token(prefix)} run {files}` } },
    };
    expect(fieldsOf(policy)).toEqual(["env.KEY", "bootstrap.run", "steps.lint.select"]);
  },
);

test("ordinary words and a test's name are not tokens", () => {
  const run = "npm_config_cache_folder_for_this_run=.cache hf_hub_download_all_models ghp_test $NPM_TOKEN";
  expect(fieldsOf({ test: { run, must_pass: [`redacts ${token("ghp_")}`] } })).toEqual([]);
});

test("a token is refused without repeating it, in a file, a command or a task", () => {
  const bootstrap = { run: `NPM_TOKEN=${token("npm_")} npm ci` };
  const attempts = [
    () => resolvePolicy({}, Buffer.from(JSON.stringify({ bootstrap }))),
    () => resolvePolicy({ commands: { bootstrap: bootstrap.run } }, Buffer.from("merge: true")),
    () => parseTask({ kind: "commit", repo: "/a", head: "b", policy: { bootstrap } }),
  ];
  for (const attempt of attempts)
    expect(attempt).toThrow(/^(?!.*aB3).*bootstrap\.run: holds a token for npm.*veto secret set/);
});

test("a task whose command holds a token is refused, so that the token is never stored", () => {
  const commands = { test: `NPM_TOKEN=${token("npm_")} npm test` };
  expect(() => parseTask({ kind: "commit", repo: "/a", head: "b", commands })).toThrow(/commands\.test: holds a token/);
});
