import { decide, toManifest } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { createRepository } from "../../../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../../../test/support/scratch.ts";
import { startVeto, veto } from "../../testing/run.ts";

export { PATCH } from "@veto/core/testing";

export const APPROVAL = '{"pass": true, "score": 0.9}';

export const documentsOf = ({ out }) =>
  out
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function manifestOf(fields = {}) {
  const report = patchReport("r1", fields);
  return toManifest(report, decide(report, []), fields.series);
}

/** A user's folder and data folder. With no URL and no token, no command of theirs opens a connection. */
export function fixture(files = {}, env = {}) {
  const [cwd, data] = [scratchFolder(), scratchFolder()];
  writeFiles(cwd, files);
  const unset = Object.keys(process.env).filter((name) => /^(VETO_(?!TOOLS$)|NO_COLOR$|TERM$)/.test(name));
  const own = { ...Object.fromEntries(unset.map((name) => [name, undefined])), VETO_DATA: data, ...env };
  const settings = (options) => ({ cwd, ...options, env: { ...own, ...options?.env } });
  return {
    cwd,
    data,
    run: (args, options) => veto(args, settings(options)),
    start: (args, options) => startVeto(args, settings(options)),
    json: async (args, options) => {
      const result = await veto([...args, "--json"], settings(options));
      if (result.out === "") throw new Error(`exit ${result.code}: ${result.err}`);
      return documentsOf(result)[0];
    },
  };
}

/** Its test passes on `main` and `good`, and fails on `bad`. */
export function calcRepository(path) {
  const files = { ".veto.yml": "test:\n  run: sh check.sh\n", "check.sh": "cat sum; grep -q 5 sum\n", sum: "5\n" };
  const repo = createRepository(files, path);
  return { ...repo, good: repo.branch("good", { note: "hello\n" }), bad: repo.branch("bad", { sum: "-1\n" }) };
}
