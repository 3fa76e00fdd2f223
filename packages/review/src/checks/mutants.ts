import { counted, digestOf, type Objection, signoffItem, weightOf } from "@veto/core";
import { type EditedFile, type Mutant, mutantsOf } from "@veto/syntax";
import { printLines, textOfLines } from "../repository/hunks.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { holds, isQuestion, tryMutants } from "../strength/try-mutants.ts";
import { programFilesOf } from "../test-side/program.ts";
import { passing, type SandboxContext, type Seen, seen, skipped } from "./check.ts";

/** Breaks the changed lines on purpose, to see whether a test notices. */
export async function mutants(context: SandboxContext, steps: JudgedStep[]): Promise<Seen> {
  const { earlier, rules } = context;
  const objections = earlier.flatMap((check) => check.objections);
  if (objections.some((objection) => weightOf(objection, rules) === "doubt"))
    return skipped("an earlier check was inconclusive");
  const files = await programFilesOf(context);
  const texts = new Map(files.map(({ after }) => [after.path, after.text]));
  // Seeded by the changed code alone, so that a rebase or a push to the docs keeps the same questions.
  const all = await mutantsOf(files, digestOf([...texts]));
  const { tally, survivors } = await tryMutants(context, steps, all, texts);
  survivors.sort((a, b) => a.path.localeCompare(b.path, "en") || a.line - b.line);
  const oneALine = new Map(survivors.toReversed().map((it) => [`${it.line} ${it.path}`, it]));
  const advice = [...oneALine.values()].reverse().map(({ path, line, from, to }) => ({ file: path, line, from, to }));
  const evidence = { strength: { ...tally, survivors: advice } };
  if (all.length === 0) return { ...passing("the change has no code to mutate"), evidence };
  const questions = files.flatMap((file) =>
    ask(
      file,
      survivors.filter((it) => isQuestion(it) && it.path === file.after.path),
    ),
  );
  return {
    ...seen(questions, `the tests catch ${tally.caught} of ${counted(tally.mutants, "mutant", "mutants")}`),
    evidence,
  };
}

function ask({ after: { path, text } }: EditedFile, survivors: Mutant[]): Objection[] {
  const untested = survivors.filter((inner) => !survivors.some((outer) => outer !== inner && holds(outer, inner)));
  const [first] = untested;
  if (!first) return [];
  const described = untested.map(({ kind, name, from }) =>
    kind === "function" ? `${name ? `\`${name}\`` : "a function"} is emptied` : `the branch \`${from}\` is removed`,
  );
  const message = `No test notices when ${[...new Set(described)].join(", or when ")}.`;
  const excerpt = untested.map((mutant) => printLines(text, mutant)).join("\n…\n");
  const fields = { kind: "untested_code", name: first.name ?? path, file: path, line: first.line, message, excerpt };
  const item = signoffItem(
    fields,
    untested.map((mutant) => textOfLines(text, mutant)),
  );
  return [{ code: "tests_prove_nothing", message: `${path}: ${message}`, item }];
}
