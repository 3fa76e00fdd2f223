import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { policySchema, standingObjections } from "@veto/core";
import { openSandbox } from "@veto/sandbox";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { createJudge } from "../judge.ts";

/** Two trees in memory. `edits` turn the base into the head, and `moves` say which of them git would call renames. */
export function treesOf(base, edits, moves = {}) {
  const files = { base: base ?? {}, head: { ...base, ...edits } };
  const moved = Object.entries(moves).flat();
  const changes = Object.keys(edits)
    .filter((path) => !moved.includes(path))
    .map((path) => ({ from: path in files.base ? path : undefined, to: edits[path] === null ? undefined : path }));
  return {
    files,
    hasBase: base !== undefined,
    changes: [...changes, ...Object.entries(moves).map(([from, to]) => ({ from, to }))],
    read: async (side, path) => (typeof files[side][path] === "string" ? Buffer.from(files[side][path]) : undefined),
  };
}

/**
 * A trial in the real sandbox. `ran` lists its runs, as "tests:head". `beforeRun(label, nth)` may return files to
 * write first, which is how a test makes one attempt differ from the next.
 */
export async function trialOf({ base, head = {}, policy, beforeRun, brokenBootstrap, signal, baseKey = "key" }) {
  const folder = scratchFolder();
  const sandbox = await openSandbox({ scratch: join(folder, "scratch"), env: process.env });
  const trees = treesOf(base, head);
  for (const side of ["base", "head"]) {
    mkdirSync(join(folder, side));
    writeFiles(join(folder, side), trees.files[side]);
  }
  const put = (workspace, path, text) =>
    typeof text === "string"
      ? workspace.write(path, { bytes: Buffer.from(text), executable: false })
      : workspace.remove(path);
  const trial = {
    ...trees,
    policy: policySchema.parse(policy),
    baseKey,
    signal: signal ?? new AbortController().signal,
    ran: [],
    hits: [],
    attached: {},
    open: async (side) =>
      side === brokenBootstrap ? { bootstrapFailed: "no registry" } : sandbox.open({ layers: [join(folder, side)] }),
    async transplant(workspace, side, paths) {
      for (const path of paths) await put(workspace, path, trees.files[side][path]);
    },
    async run(workspace, { step, side }, options) {
      const label = `${step}:${side}`;
      trial.ran.push(label);
      const files = await beforeRun?.(label, trial.ran.filter((other) => other === label).length);
      for (const [path, text] of Object.entries(files ?? {})) await put(workspace, path, text);
      const { test, limits } = trial.policy;
      return workspace.run({
        run: test.run,
        timeoutMs: test.timeout_s * 1000,
        limits,
        signal: trial.signal,
        ...options,
      });
    },
    async attach(name, bytes) {
      trial.attached[name] = Buffer.from(bytes).toString();
    },
    onBaseResult: (hit) => trial.hits.push(hit),
  };
  return trial;
}

/** The judgement, with what the trial recorded and the codes of the objections that stand. */
export async function judged(setup, judge = createJudge()) {
  const trial = await trialOf(setup);
  const judgement = await judge.judge(trial);
  const objections = judgement.checks.flatMap((check) => standingObjections(check, trial.policy));
  return {
    ...trial,
    ...judgement,
    codes: objections.map(({ code }) => code),
    message: objections.map(({ message }) => message).join("\n"),
    warned: judgement.warnings.map(({ code }) => code),
  };
}

/** TAP from words: `a` passes, `!a` fails and `~a` is skipped. */
export function tap(words) {
  const points = words.split(" ").filter(Boolean);
  const lineOf = (word) =>
    `${word[0] === "!" ? "not " : ""}ok - ${word.replace(/^[!~]/, "")}${word[0] === "~" ? " # SKIP" : ""}\n`;
  return `1..${points.length}\n${points.map(lineOf).join("")}`;
}
