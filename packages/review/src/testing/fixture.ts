import { join } from "node:path";
import { CHECKS, decide, parseTask, reportSchema, sha256, signoffsFor, toManifest } from "@veto/core";
import { openSandbox } from "@veto/sandbox";
import { onTestFinished } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import { createChecker } from "../index.ts";

/** The sections that turn off the checks on the tests' strength and the account's questions, for tests of other things. */
export const PLAIN = { strength: { mutants: 0, canary: false, compare: false }, paths: { unread: ["**"] } };

/** A project whose one test is that the file `answer` says 42. */
export const PROJECT = {
  ".veto.yml": JSON.stringify({ ...PLAIN, test: { run: "grep -qx 42 answer" } }),
  answer: "42\n",
  "README.md": "# Answer\n",
};
export const HARMLESS = { "README.md": "# Answer\n\nIt is 42.\n" };
export const BREAKING = { answer: "41\n" };

/** A real repository with `edits` on the branch `change`, and the task that reviews them. */
export function createChange(edits = HARMLESS, files = PROJECT) {
  const repo = createRepository(files);
  const head = repo.branch("change", edits);
  return { repo, head, task: { kind: "commit", repo: repo.path, base: repo.base, head } };
}

/** A checker with a real sandbox, whose `review` gives the manifest that the finalizer would sign. */
export function createFixture({ folder = scratchFolder(), sandboxOptions = {}, hooks, ...options } = {}) {
  const stored = new Map();
  const blobs = {
    get: async (digest) => stored.get(digest),
    put: async (bytes) => stored.set(sha256(bytes), Buffer.from(bytes)) && sha256(bytes),
  };
  const cacheFolder = join(folder, "cache");
  const lookups = [];
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    VETO_TOOLS: process.env.VETO_TOOLS,
    XDG_DATA_HOME: process.env.XDG_DATA_HOME,
    GIT_CONFIG_GLOBAL: "/dev/null",
    ...options.env,
  };
  let opened: Promise<unknown> | undefined;
  const checker = createChecker({
    cacheFolder,
    worker: "fixture",
    sandbox: () =>
      (opened ??= openSandbox({ scratch: join(folder, "scratch"), env, ...sandboxOptions }).then((real) =>
        hooks ? hooked(real, hooks) : real,
      )),
    onCache: (cache, hit) => lookups.push(`${cache} ${hit ? "hit" : "miss"}`),
    ...options,
    env,
  });
  onTestFinished(() => checker.close());

  async function review(task, { tenant = "default", trusted_branches, minimum_policy, ...reviewOptions } = {}) {
    const accepted_at = new Date().toISOString();
    const assignment = {
      id: "one",
      tenant,
      submitter: "test",
      accepted_at,
      task: parseTask(task),
      trusted_branches,
      minimum_policy,
    };
    const report = reportSchema.parse(await checker.review(assignment, { blobs, ...reviewOptions }));
    return toManifest(
      report,
      decide(report, CHECKS, reviewOptions.signoffs ? await signoffsFor(report, reviewOptions.signoffs) : []),
    );
  }
  const log = (manifest, name = "test_log") => stored.get(manifest.artifacts[name])?.toString();
  return { review, checker, log, blobs, stored, folder, cacheFolder, lookups };
}

/** Such as `["rejected", "tests_failed"]`. */
export const verdictOf = ({ outcome, reasons }) => [outcome, ...reasons.map(({ code }) => code)];

/** Such as `["bootstrap head", "tests head"]`. */
export const commandsOf = ({ run }) => (run.commands ?? []).map(({ step, side }) => `${step} ${side}`);

export const statusesOf = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

/** Calls `before`, which may return changes to the command, and `after` around each real command. */
function hooked(driver, { before, after }) {
  const open = async (tree) => {
    const sandbox = await driver.open(tree);
    const run = sandbox.run.bind(sandbox);
    sandbox.run = async (command) => {
      const execution = await run({ ...command, ...(await before?.(command, sandbox)) });
      await after?.(command, execution);
      return execution;
    };
    return sandbox;
  };
  return { ...driver, open };
}

/** The options of a review for which the open items of these manifests are signed off. */
export function signedOff(...manifests) {
  const answer = { by: "maintainer", why: "meant", at: "2026-01-01T00:00:00.000Z" };
  const given = manifests.flatMap(({ signoff }) => signoff.needed.map(({ item }) => ({ item, ...answer })));
  return { signoffs: { find: async (_scope, items) => given.filter(({ item }) => items.includes(item)) } };
}
