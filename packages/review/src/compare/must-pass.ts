import { fullName, NESTED, type Results, type TestResult } from "@veto/reports";
import { moduleOf } from "./edits.ts";

/** Which of `test.must_pass` fail, and which are absent or skipped. Every test that a name fits has to pass. */
export function unmetAmong(names: string[], results: Results): { failing: TestResult[]; missing: string[] } {
  if (names.length === 0) return { failing: [], missing: [] };
  const spellings = new Map(names.map((name) => [name, [name.replace(/\s+/g, " ").trim(), fromPytestId(name)]]));
  const fits = new Map([...spellings.values()].flat().map((spelling): [string, TestResult[]] => [spelling, []]));
  for (const test of results.values()) {
    const parts = fullName(test).split(NESTED);
    for (const start of parts.keys()) fits.get(parts.slice(start).join(NESTED))?.push(test);
  }
  const failing = new Set<TestResult>();
  const missing: string[] = [];
  for (const [name, ways] of spellings) {
    const tests = ways.flatMap((spelling) => fits.get(spelling) ?? []);
    if (tests.length === 0 || tests.some((test) => test.skipped > 0)) missing.push(name);
    for (const test of tests) if (test.failed > 0) failing.add(test);
  }
  return { failing: [...failing], missing };
}

/** `tests/test_a.py::TestB::test_c[1]` as pytest's report spells it. */
function fromPytestId(id: string): string {
  const [, path, classes = "", name] = /^([^:]+\.py)((?:::\w+)*)::(.+)$/.exec(id) ?? [];
  return path === undefined ? id : `${moduleOf(path)}${classes.replaceAll("::", ".")}${NESTED}${name}`;
}
