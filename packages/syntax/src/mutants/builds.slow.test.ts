import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "../parse.ts";
import { mutantsOf } from "./mutants.ts";
import { edited, mutated } from "./testing/edited.ts";
import { SAMPLES } from "./testing/samples.ts";

const TSC = resolve(import.meta.dirname, "../../../../node_modules/.bin/tsc");

async function versionsOf(path, text, kinds = /./) {
  const mutants = await mutantsOf([edited(path, undefined, text)], "seed");
  return mutants.filter(({ kind }) => kinds.test(kind)).map((mutant) => mutated(text, mutant));
}

function run(command, args, files) {
  const cwd = mkdtempSync(join(tmpdir(), "veto-mutants-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, text] of files) writeFileSync(join(cwd, name), text);
  const { status, stdout, stderr } = spawnSync(command, [...args, ...files.map(([name]) => name)], {
    cwd,
    encoding: "utf8",
  });
  return { status, output: stdout + stderr };
}

test.each(Object.entries(SAMPLES))("each mutant of %s parses and keeps its lines", async (path, text) => {
  const versions = await versionsOf(path, text);
  expect(versions.length).toBeGreaterThan(15);
  for (const version of versions) {
    expect(version).not.toBe(text);
    expect((await parse({ path, text: version })).isBroken, version).toBe(false);
    expect(version.split("\n")).toHaveLength(text.split("\n").length);
  }
});

test("strict TypeScript accepts each mutant", async () => {
  const versions = await versionsOf("sample.ts", SAMPLES["sample.ts"]);
  const files = versions.map((text, n) => [`m${n}.ts`, text]);
  files.push(["join.ts", "export const join = (a: number, b: string) => a + b;"]);
  const flags =
    "--noEmit --strict --noUnusedLocals --noUnusedParameters --noImplicitReturns --noFallthroughCasesInSwitch";
  expect(run(TSC, flags.split(" "), files)).toEqual({ status: 0, output: "" });
}, 60_000);

test("Python loads each mutant, and a generator stays one", async () => {
  const check = `import inspect, runpy, sys
for path in sys.argv[1:]:
    names = runpy.run_path(path)
    assert inspect.isgeneratorfunction(names["each"]) and inspect.isasyncgenfunction(names["stream"]), path`;
  const files = (await versionsOf("sample.py", SAMPLES["sample.py"])).map((text, n) => [`m${n}.py`, text]);
  expect(run("python3", ["-c", check], files)).toEqual({ status: 0, output: "" });
}, 60_000);

test.each(["a.js", "a.ts"])("a mutant of %s lacks its function or branch and nothing else", async (path) => {
  const text = `function f(n) {
    if (n > 9) return "big";
    switch (n) { case 1: return "one"; default: return "other"; }
    return "end";
  }`;
  const results = (code) =>
    runInNewContext(`${code.replace(/: \(\) => never| as never/g, "")}; [10, 1, 2].map(f).join()`);
  expect(results(text)).toEqual("big,one,other");
  expect((await versionsOf(path, text, /function|branch/)).map(results).sort()).toEqual([
    ",,",
    "big,end,other",
    "big,one,end",
    "other,one,other",
  ]);
});
