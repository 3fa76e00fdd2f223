import { type Objection, signoffItem } from "@veto/core";
import { type EditedFile, reorderedLines, type Trick, tricksIn } from "@veto/syntax";
import { isGreen } from "@veto/workspace";
import { linesInRange } from "../account/lines.ts";
import { triage } from "../account/triage.ts";
import { printLines, textOfLines } from "../repository/hunks.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { locate } from "../test-side/locate.ts";
import { isCode } from "../test-side/names.ts";
import { type SandboxContext, type Seen, seen } from "./check.ts";

const MAX_TEST_FILES = 200;

/** Asks about added code that knows its tests, or hides from the tools. */
export async function tricks(context: SandboxContext, steps: JudgedStep[]): Promise<Seen> {
  const [objections, asked]: [Objection[], { path: string; lines: number[] }[]] = [[], []];
  for await (const [file, found] of tricksByFile(context, steps)) {
    for (const hides of [false, true]) {
      const some = found.filter(({ kind }) => (kind === "hides_code") === hides);
      if (some.length === 0) continue;
      objections.push(await ask(context, file, some));
      asked.push({ path: file.after.path, lines: some.flatMap(linesInRange) });
    }
  }
  return { ...seen(objections, "no trick that could fool the tests was found in the added code"), asked };
}

async function* tricksByFile(context: SandboxContext, steps: JudgedStep[]): AsyncGenerator<[EditedFile, Trick[]]> {
  const { code, harmlessCode, tests, others } = await triage(context);
  // A comment or a type alters nothing that runs, and may still hide code from a tool.
  for (const changed of [...code, ...harmlessCode]) {
    const file = await context.change.edited(changed);
    yield [file, await tricksIn(file, { fixedTests: await fixedTestsOf(context, steps, file) })];
  }
  for (const changed of [...tests, ...others].filter(({ to }) => to && isCode(to))) {
    const file = await context.change.edited(changed);
    yield [file, reorderedLines(file)];
  }
}

/** The text of the base's tests that the change turns green. */
async function fixedTestsOf(context: SandboxContext, steps: JudgedStep[], file: EditedFile): Promise<string[]> {
  const { change, testSide, controls } = context;
  const { base } = change.sources;
  const texts = new Set<string>();
  const loading = async (): Promise<string[]> => {
    const paths = await testSide.importers.head.testsLoading(file.after.path);
    return (await base.read(paths)).map(({ text }) => text);
  };
  for (const { step, comparison } of steps) {
    if (!comparison) {
      // An exit code does not say which test was red. The base runs only if the answer would matter.
      const all = await loading();
      const isSuspect = (await tricksIn(file, { fixedTests: all })).some(({ kind }) => kind === "special_case");
      const control = isSuspect && (await controls.get(step));
      for (const text of control && !isGreen(control) ? all : []) texts.add(text);
    }
    for (const test of comparison?.fixed ?? []) {
      const old = comparison?.onBase(test) ?? test;
      const paths = old.file ? [old.file] : [...base.paths].filter(testSide.looksLikeTest).slice(0, MAX_TEST_FILES);
      const { path, declared } = (await locate(old, base, paths)) ?? {};
      const text = await base.text(path);
      // The name of a table's row often holds its input.
      texts.add(old.name);
      if (text === undefined) for (const other of await loading()) texts.add(other);
      else texts.add(declared ? textOfLines(text, declared) : text);
    }
  }
  return [...texts];
}

async function ask(
  { change }: SandboxContext,
  { after: { path, text } }: EditedFile,
  found: Trick[],
): Promise<Objection> {
  const message = [...new Set(found.map((trick) => trick.message))].slice(0, 3).join(" ");
  const { kind = "special_case", line } = found[0] ?? {};
  // A comment that hides code is read together with the line below it.
  const ranges = found.map((trick) => ({ ...trick, endLine: trick.endLine + Number(trick.kind === "hides_code") }));
  const excerpt = ranges.map((range) => printLines(text, range)).join("\n…\n");
  const item = signoffItem(
    { kind, name: path, file: path, line, message, excerpt },
    await change.substanceOfLines(path, ranges),
  );
  return { code: kind === "hides_code" ? "harness_changed" : "tests_weakened", message: `${path}: ${message}`, item };
}
