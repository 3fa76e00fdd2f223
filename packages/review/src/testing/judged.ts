import { createRepository } from "../../../../test/support/repository.ts";
import { createFixture } from "./fixture.ts";

/** Two trees in memory. `edits` turn the base into the head, and `moves` say which of them git would call renames. */
export function treesOf(base, edits, moves = {}) {
  const files = { base: base ?? {}, head: { ...base, ...edits } };
  const moved = Object.entries(moves).flat();
  const changes = Object.keys(edits)
    .filter((path) => !moved.includes(path))
    .map((path) => ({ from: path in files.base ? path : undefined, to: edits[path] === null ? undefined : path }));
  return {
    changes: [...changes, ...Object.entries(moves).map(([from, to]) => ({ from, to }))],
    read: async (side, path) => (typeof files[side][path] === "string" ? Buffer.from(files[side][path]) : undefined),
  };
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
    warned: manifest.warnings.map(({ code }) => code),
    statuses: Object.fromEntries(manifest.checks.map(({ name, status }) => [name, status])),
  };
}

/** TAP from words: `a` passes, `!a` fails and `~a` is skipped. */
export function tap(words) {
  const points = words.split(" ").filter(Boolean);
  const lineOf = (word) =>
    `${word[0] === "!" ? "not " : ""}ok - ${word.replace(/^[!~]/, "")}${word[0] === "~" ? " # SKIP" : ""}\n`;
  return `1..${points.length}\n${points.map(lineOf).join("")}`;
}
