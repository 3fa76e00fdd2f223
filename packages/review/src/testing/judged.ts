import { policySchema, rulesOf, sha256 } from "@veto/core";
import { EMPTY_TREE } from "@veto/git";
import { createRepository } from "../../../../test/support/repository.ts";
import { Change } from "../repository/change.ts";
import { Sources } from "../repository/sources.ts";
import { TestSide } from "../test-side/test-side.ts";
import { createFixture, PLAIN } from "./fixture.ts";

/** Two trees in memory. `edits` turn the base into the head, and `moves` say which of them git would call renames. */
export function changeOf(base, edits, moves = {}) {
  const moved = Object.entries(moves).flat();
  const changes = Object.keys(edits)
    .filter((path) => !moved.includes(path))
    .map((path) => ({ from: path in (base ?? {}) ? path : undefined, to: edits[path] === null ? undefined : path }));
  const all = [...changes, ...Object.entries(moves).map(([from, to]) => ({ from, to }))];
  const change = new Change(undefined, undefined, base && { tree: EMPTY_TREE }, { tree: EMPTY_TREE }, all);
  return Object.assign(change, { sources: { base: sourcesOf(base ?? {}), head: sourcesOf({ ...base, ...edits }) } });
}

function sourcesOf(files) {
  const paths = new Set(Object.keys(files).filter((path) => typeof files[path] === "string"));
  const read = async (wanted) =>
    wanted.filter((path) => paths.has(path)).map((path) => ({ path, text: files[path].replace(/^\uFEFF/, "") }));
  return Object.defineProperty(
    Object.assign(new Sources(undefined, EMPTY_TREE), {
      read,
      hashOf: (path) => (paths.has(path) ? sha256(files[path]) : undefined),
      mentioning: async (words) => [...paths].filter((path) => words.some((word) => files[path].includes(word))),
    }),
    "paths",
    { value: paths },
  );
}

/** What a check that needs only a repository is given. */
export function contextOf(policy, ...trees) {
  const [applied, change] = [rulesOf(policySchema.parse(policy)), changeOf(...trees)];
  return { rules: applied, change, testSide: new TestSide(change, applied) };
}

/**
 * Reviews `head` on `base` in the real sandbox; with no base, as a root commit. `ran` lists the runs, as "tests:head".
 * `beforeRun(label, nth)` may return files to write first, which is how a test makes one run differ from the next.
 */
export async function judged({ base, head = {}, policy, beforeRun, brokenBootstrap, task, ...options }) {
  const repo = createRepository(base ? { ...base, ...(brokenBootstrap && { offline: "" }) } : head);
  if (base) repo.branch("change", { "change.md": "", ...head, ...(brokenBootstrap && { offline: null }) });
  const ran = [];
  const before = async (_, sandbox) => {
    const files = await beforeRun?.(ran.at(-1), ran.filter((label) => label === ran.at(-1)).length);
    for (const [path, text] of Object.entries(files || {})) {
      await sandbox.write(path, { bytes: Buffer.from(text), executable: false });
    }
  };
  const fixture = createFixture({ hooks: { before } });
  const applied = brokenBootstrap ? { ...policy, bootstrap: { run: "test ! -e offline" } } : policy;
  const manifest = await fixture.review(
    { kind: "commit", repo: repo.path, head: base ? "change" : "main", policy: applied, ...task },
    { onCommand: (step, side) => ran.push(`${step}:${side}`), ...options },
  );
  return {
    ...manifest,
    ran,
    attached: Object.fromEntries(Object.keys(manifest.artifacts).map((name) => [name, fixture.log(manifest, name)])),
    codes: manifest.reasons.map(({ code }) => code),
    message: manifest.reasons.map(({ message }) => message).join("\n"),
    items: manifest.signoff?.needed ?? [],
    warned: manifest.warnings.map(({ code }) => code),
    statuses: Object.fromEntries(manifest.checks.map(({ name, status }) => [name, status])),
  };
}

/** The same with only the steps and the contract, and with no guard on the scripts that stand in for a runner. */
export function judgedPlainly({ policy, ...rest }) {
  return judged({ policy: { ...PLAIN, ...policy, test: { harness: [], ...policy.test } }, ...rest });
}

/** TAP from words: `a` passes, `!a` fails and `~a` is skipped. */
export function tap(words) {
  const points = words.split(" ").filter(Boolean);
  const lineOf = (word) =>
    `${word[0] === "!" ? "not " : ""}ok - ${word.replace(/^[!~]/, "")}${word[0] === "~" ? " # SKIP" : ""}\n`;
  return `1..${points.length}\n${points.map(lineOf).join("")}`;
}
