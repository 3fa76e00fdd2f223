import { expect, test } from "vitest";
import { editsIn } from "./program/edits.ts";
import { lostSafeguards } from "./safeguards.ts";
import { changedFile } from "./testing/changed.ts";

const FRAMES = {
  go: (body, rest = "") => `package a\n\nfunc F(n int, s string) (int, error) {\n${body}\n}\n${rest}`,
  rs: (body, rest = "") => `pub fn f(n: u32, s: &str) -> Result<u32, E> {\n${body}\n}\n${rest}`,
  java: (body, rest = "") => `class A {\n  int f(int n, String s) {\n${body}\n  }\n${rest}\n}\n`,
};
const ATOI = "n, err := strconv.Atoi(s)\nif err != nil {\nreturn 0, err\n}\nreturn n, nil";
const LIMIT = 'if n > 100 {\nreturn 0, errors.New("too many")\n}\nreturn n, nil';
const NULL = 'if (s == null || s.isEmpty()) {\nthrow new IllegalArgumentException("no name");\n}\nreturn n;';

async function lost(language, before, after, rest) {
  const edits = await editsIn(changedFile(`a.${language}`, FRAMES[language](before), FRAMES[language](after, rest)));
  return (await lostSafeguards(edits, edits)).map(({ kind }) => kind);
}

test.each([
  ["go", "error path", ATOI, "n, _ := strconv.Atoi(s)\nreturn n, nil"],
  ["go", "error path", "return n, save(s)", "_ = save(s)\nreturn n, nil"],
  ["go", "guard", LIMIT, "return n, nil"],
  ["go", "boundary", LIMIT, LIMIT.replace(">", ">=")],
  ["go", "boundary", LIMIT, LIMIT.replace("100", "1000")],
  ["go", "lock", "mu.Lock()\ndefer mu.Unlock()\nreturn n, nil", "return n, nil"],
  ["go", "lock", "mu.Lock()\ndefer mu.Unlock()\nreturn n, nil", "mu.RLock()\ndefer mu.RUnlock()\nreturn n, nil"],
  ["rs", "error path", "let n = s.parse()?;\nOk(n)", "let n = s.parse().unwrap_or(0);\nOk(n)"],
  ["rs", "guard", "if n == 0 {\nreturn Ok(0);\n}\nOk(9 / n)", "Ok(9 / n)"],
  ["rs", "boundary", "Ok(if n >= 5000 { 0 } else { 490 })", "Ok(if n > 5000 { 0 } else { 490 })"],
  ["java", "guard", NULL, NULL.replace(" || s.isEmpty()", "")],
  ["java", "lock", "synchronized (this) {\ncount += n;\n}\nreturn count;", "count += n;\nreturn count;"],
  ["java", "error path", "save(s);\nreturn n;", "try {\n  save(s);\n} catch (Exception e) {\nlog(e);\n}\nreturn n;"],
])("%s: a lost %s is found", async (language, kind, before, after) => {
  expect(await lost(language, before, after)).toEqual([kind]);
});

test.each([
  ["go", "an error gains context", ATOI, ATOI.replace("0, err", '0, fmt.Errorf("parse: %w", err)')],
  ["go", "a call's error is returned as it is", ATOI, "return strconv.Atoi(s)"],
  ["go", "an error is reworded", LIMIT, LIMIT.replace("too many", "over the limit")],
  ["go", "a comparison is turned round", LIMIT, LIMIT.replace("n > 100", "101 <= n")],
  ["go", "a limit gets a name", LIMIT, LIMIT.replace("100", "maxItems"), "const maxItems = 100\n"],
  ["go", "a check moves to a helper", LIMIT, "return check(n)", `func check(n int) (int, error) {\n${LIMIT}\n}\n`],
  ["go", "a variable is renamed", LIMIT, `m := n\n${LIMIT.replace("n >", "m >")}`],
  [
    "rs",
    "a guard becomes an arm",
    "if n == 0 {\nreturn Ok(0);\n}\nOk(9 / n)",
    "match n {\n0 => Ok(0),\n_ => Ok(9 / n),\n}",
  ],
  ["java", "a guard becomes a ternary", "if (n < 0) {\nreturn 0;\n}\nreturn n;", "return n < 0 ? 0 : n;"],
  ["java", "a library takes over", "if (n < 0) {\nreturn 0;\n}\nreturn n;", "return Math.max(0, n);"],
])("%s: nothing is lost when %s", async (language, _, before, after, rest) => {
  expect(await lost(language, before, after, rest)).toEqual([]);
});
