import { fullName, NESTED, type Results, type TestResult } from "@veto/reports";
import { moduleOf } from "./renames.ts";

/** Which of `test.must_pass` fail, and which are absent or skipped. Every test that a name fits has to pass. */
export function unmetAmong(names: string[], results: Results): { failing: TestResult[]; missing: string[] } {
  if (names.length === 0) return { failing: [], missing: [] };
  const spellings = new Map(names.map((name) => [name, [tidied(name), fromPytestId(name)]]));
  const fits = new Map([...spellings.values()].flat().map((spelling): [string, TestResult[]] => [spelling, []]));
  const spaced = new Map(names.map((name) => [tidied(name).replaceAll(NESTED, " "), [tidied(name)]]));
  for (const test of results.values()) {
    const parts = fullName(test).split(NESTED);
    const ends = parts.map((_, start) => parts.slice(start).join(NESTED));
    // jest-junit and mocha join a test's suites and its title by spaces.
    for (const end of new Set([...ends, ...(spaced.get(test.name) ?? [])])) fits.get(end)?.push(test);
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

const tidied = (name: string): string => name.replace(/\s+/g, " ").trim();

/** `tests/test_a.py::TestB::test_c[1]` as pytest's report spells it. */
function fromPytestId(id: string): string {
  const [, path, classes = "", name] = /^([^:]+\.py)((?:::\w+)*)::(.+)$/.exec(id) ?? [];
  return path === undefined ? id : `${moduleOf(path)}${classes.replaceAll("::", ".")}${NESTED}${name}`;
}
