import { createHash } from "node:crypto";
import { groupBy } from "../group.ts";
import { parse } from "../parse.ts";
import type { Source } from "../source.ts";
import { lineageOf, walkFiles } from "../tests/walk/files.ts";
import type { File } from "../tests/walk/model.ts";
import type { Node } from "../tree.ts";
import type { Place, Sample, Style, Usage } from "./style.ts";

export interface Canary {
  text: string;
  /** The titles of the new tests, with the prefix that their language needs. */
  names: string[];
}

const LETTERS = "abcdef";

/**
 * Adds tests that must fail to a test file: one for each of the assertion functions that it uses most. `name` is made
 * of lower-case letters and digits, and starts with a letter. Undefined if the file has no test to imitate, or `.only`.
 */
export async function plantCanary(source: Source, name: string): Promise<Canary | undefined> {
  if (!/^[a-z][a-z\d]*$/.test(name)) throw new RangeError(`"${name}" cannot be the name of a test in every language.`);
  const parsed = await parse(source);
  const [file] = parsed && !parsed.isBroken ? await walkFiles([parsed]) : [];
  const style = parsed?.language.canary;
  const place = file && !file.isTooComplex && style && placeIn(file, style);
  if (!place) return undefined;

  const failures = usagesIn(file).flatMap((usage) => style.failure(usage, sampleOf(name, usage.path), place) ?? []);
  const chosen = failures.length > 0 ? failures.slice(0, LETTERS.length) : [style.lastResort(sampleOf(name, ""))];
  const titleOf = (index: number): string => style.prefix + name + (chosen.length > 1 ? LETTERS[index] : "");
  const tests = chosen.map((failure, index) => style.declare(titleOf(index), failure, place, file));
  return { text: insert(source.text, tests, place), names: chosen.map((_, index) => titleOf(index)) };
}

/** Beside the last test that runs. */
function placeIn(file: File, style: Style): Place | undefined {
  const all = [...file.declared.values()];
  if (all.some(({ only }) => only)) return undefined;
  const runs = all.filter(
    (test) => !test.isSuite && lineageOf(test).every((it) => !it.skipped && (it === test || it.isSuite)),
  );
  for (const model of runs.sort((a, b) => b.term.node.start - a.term.node.start)) {
    const after = style.placeOf(model, file);
    if (after) return { model, after };
  }
  return undefined;
}

/** The most used first. */
function usagesIn({ facts, dialect }: File): Usage[] {
  const sites = [...new Map(facts.map((fact) => [fact.node, fact])).values()];
  const byPath = groupBy(sites, ({ through, isCertain }) => (through && isCertain ? [through] : []));
  return [...byPath]
    .sort(([, a], [, b]) => b.length - a.length)
    .flatMap(([path, uses]) => {
      const use = uses.at(-1);
      if (!use) return [];
      const node = use.written ?? use.node;
      const plain = path.replaceAll("()", "");
      const name = plain.slice(plain.lastIndexOf(".") + 1);
      const [operator = ""] = dialect.matchers.get(plain) ?? dialect.matchers.get(name) ?? [];
      return { path, name, operator, node, head: /^(?:with\s+)?([\w$.:!]*)/.exec(node.text)?.[1] ?? "" };
    });
}

function sampleOf(name: string, path: string): Sample {
  const [a = 0, b = 0, gap = 0] = createHash("sha256").update(`${name} ${path}`).digest();
  const sum = `${a + 1} + ${b + 1}`;
  const right = a + b + 2;
  const wrong = right + 1 + (gap % 50);
  return { sum, right, wrong, word: name.slice(0, 6), no: `${sum} > ${wrong}`, yes: `${sum} < ${wrong}` };
}

const indentAt = (text: string, { start }: Node): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", start) + 1, start))?.[0] ?? "";

function insert(text: string, tests: string[], { after }: Place): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^([ \t]+)[^\s*]/m.exec(text)?.[1] ?? "    ";
  const indent = indentAt(text, after);
  const lines = tests.flatMap((test) => ["", ...test.split("\n")]);
  const added = lines.map((line) => line && indent + line.replaceAll("\t", step));
  // A comment at the end of the last line stays there.
  const end = after.end + (/^[ \t;]*((\/\/|#).*)?(?=\r?\n|$)/.exec(text.slice(after.end))?.[0].length ?? 0);
  return text.slice(0, end) + newline + added.join(newline) + text.slice(end);
}
