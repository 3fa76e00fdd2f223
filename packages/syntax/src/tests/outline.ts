import { parse } from "../parse.ts";
import type { Source } from "../source.ts";
import { lineageOf, walkFiles } from "./walk/files.ts";

export interface OutlinedTest {
  /** A computed title is its source text. */
  title: string;
  /** The titles of the suites and tests around it, the outermost first. */
  suites: string[];
  line: number;
  endLine: number;
  skipped: boolean;
  only: boolean;
}

export interface Outline {
  tests: OutlinedTest[];
  asserts: boolean;
  /** Whether it imports a test runner or an assertion library. */
  importsRunner: boolean;
  /** Specifiers as they are written. */
  imports: string[];
  /** Distinct string literals, by which a test may name a fixture. */
  strings: string[];
  /** Its first call that reads the clock or a random source, such as `Date.now`. */
  chance: string | undefined;
  isBroken: boolean;
}

const MAX_STRING_CHARS = 300;

/** Undefined if the language is unknown, or the file is too large or nested too deeply. */
export async function outlineOf(source: Source): Promise<Outline | undefined> {
  const parsed = await parse(source);
  const [file] = parsed ? await walkFiles([parsed]) : [];
  if (!parsed || !file || file.isTooComplex) return undefined;
  const { dialect } = file;
  const tests = [...file.declared.values()]
    .filter(({ isSuite }) => !isSuite)
    .map((test) => {
      const lineage = lineageOf(test);
      return {
        title: test.title,
        suites: lineage.slice(0, -1).map(({ title }) => title),
        line: test.term.marks?.[0]?.node.line ?? test.term.node.line,
        endLine: test.term.node.endLine,
        skipped: lineage.some(({ skipped }) => skipped),
        only: lineage.some(({ only }) => only),
      };
    });
  const imports = [...new Set(parsed.downward.flatMap(dialect.importsAt))];
  const strings = parsed.downward
    .filter((node) => node.isNamed && dialect.strings.test(node.type) && node.text.length <= 6 * MAX_STRING_CHARS)
    .map(dialect.lower)
    .flatMap((term) =>
      term.kind === "string" ? term.value : term.parts.map((part) => (part.parts.length ? "" : part.value)),
    )
    .filter((text) => text !== "" && text.length <= MAX_STRING_CHARS);
  const calls = parsed.downward.filter(({ role, children }) => role === "call" || children[0]?.type === "new");
  return {
    tests: tests.sort((a, b) => a.line - b.line),
    asserts: file.facts.some(({ isCertain }) => isCertain),
    importsRunner: imports.some((specifier) => dialect.runners.test(specifier)),
    imports,
    strings: [...new Set(strings)],
    chance: calls.map(({ brief }) => dialect.chance.exec(brief)?.[0]).find(Boolean),
    isBroken: parsed.isBroken,
  };
}
