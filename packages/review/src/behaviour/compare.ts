import {
  type ChangedFile,
  type Comparison,
  compareVersions,
  type Edit,
  editsIn,
  lostSafeguards,
  pathOf,
  undone,
} from "@veto/behaviour";
import { type Behaviour, counted } from "@veto/core";
import { type Check, type SandboxContext, seen } from "../checks/check.ts";
import { isTypeTest } from "../test-side/names.ts";
import { nameOf, noteOn, objectionsFor, type Question, questionFor, questionForLoss } from "./items.ts";
import { NewTests } from "./new-tests.ts";
import { type Parts, partsToCompare } from "./parts.ts";

const MAX = { intended: 5, uncompared: 50 };

/** Runs the old code against the new, and asks about each difference that no test pins. */
export const compare: Check<SandboxContext> = async (context, steps) => {
  const { change, testSide } = context;
  const split = await testSide.split();
  const parts = await partsToCompare(context);
  const changedTests = split.tests.flatMap(({ to }) => to ?? []).filter((path) => !isTypeTest(path));
  const tests = new NewTests(context, steps, changedTests);
  const { findings, alike, uncompared, calls } = await compareAll(parts, tests);

  const losses = await questionsForLosses(
    uncompared.map(({ edit }) => edit),
    parts.files,
    tests,
  );
  const questions = [...findings.flatMap(questionFor), ...losses];
  const intended = findings.filter(({ why }) => why === "intended").slice(0, MAX.intended);
  const behaviour: Behaviour = {
    intended: intended.flatMap(({ witness, edits: [edit] }) => (edit ? { ...witness, file: pathOf(edit.file) } : [])),
    calls,
    uncompared: await listed(uncompared),
  };
  const agreement = `old and new agree on ${counted(calls, "call", "calls")}`;
  return {
    ...seen(await objectionsFor(change, questions), summaryOf(behaviour, agreement)),
    evidence: { behaviour },
    vouched: alike
      .filter(({ file }) => file.head)
      .map((edit) => ({ ...noteOn(edit), why: `${agreement}, which run every changed line` })),
    asked: questions.flatMap(({ edits }) => edits.map(noteOn)),
  };
};

async function compareAll({ recorders, obstacles }: Parts, tests: NewTests): Promise<Comparison> {
  const all: Comparison = { findings: [], alike: [], uncompared: [], calls: 0 };
  for (const { file, why } of obstacles) all.uncompared.push(...(await editsIn(file)).map((edit) => ({ edit, why })));
  for (const recorder of recorders) {
    const recordings = await recorder.finish();
    const { findings, alike, uncompared, calls } = await compareVersions(recorder.program, recordings, tests);
    all.findings.push(...findings);
    all.alike.push(...alike);
    all.uncompared.push(...uncompared);
    all.calls += calls;
  }
  return all;
}

/** For what could not be compared: the safeguards that it loses, unless a test notices when they are put back. */
async function questionsForLosses(edits: Edit[], files: ChangedFile[], tests: NewTests): Promise<Question[]> {
  if (edits.length === 0) return [];
  const others: Edit[] = [];
  for (const file of files) {
    const isListed = ({ hunks }: Edit): boolean => edits.some((edit) => edit.hunks[0] === hunks[0]);
    others.push(...(await editsIn(file)).filter((edit) => !isListed(edit)));
  }
  const losses = await lostSafeguards(edits, [...edits, ...others]);
  const suspects = losses.map(({ edit }) => ({
    texts: undone([edit, ...importsBeside(edit, edits)]),
    isCalled: false,
  }));
  const pinned = suspects.length > 0 ? await tests.pinned(suspects) : new Set();
  return losses.filter((_, index) => !pinned.has(suspects[index])).map(questionForLoss);
}

/** The old code builds only with the imports that the change removed. */
function importsBeside(edit: Edit, edits: Edit[]): Edit[] {
  const isImport = (line: string): boolean => /^\s*(import |use |"[\w./-]+"$|$)/.test(line);
  const removesImports = ({ hunks }: Edit): boolean =>
    hunks.every(({ removed, added }) => added.length === 0 && removed.every(isImport));
  return edits.filter((other) => other !== edit && other.file === edit.file && removesImports(other));
}

async function listed(uncompared: Comparison["uncompared"]): Promise<Behaviour["uncompared"]> {
  const entries = new Map<string, { file: string; name: string; why: string }>();
  for (const { edit, why } of uncompared.filter(({ edit }) => edit.file.base).slice(0, 4 * MAX.uncompared)) {
    const [file, name] = [pathOf(edit.file), await nameOf(edit)];
    if (!entries.has(`${file} ${name}`)) entries.set(`${file} ${name}`, { file, name, why });
  }
  return [...entries.values()].slice(0, MAX.uncompared);
}

function summaryOf({ intended, calls = 0, uncompared = [] }: Behaviour, agreement: string): string {
  const parts = [
    calls > 0 && agreement,
    intended.length > 0 && `tests pin ${counted(intended.length, "difference", "differences")}`,
    uncompared.length > 0 && `${counted(uncompared.length, "edit", "edits")} could not be compared`,
  ];
  return parts.filter(Boolean).join(", and ") || "the change alters no code that the base had";
}
