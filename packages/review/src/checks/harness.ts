import { listed, type Objection, POLICY_FILE, signoffItem } from "@veto/core";
import { linesOfHunk } from "../account/lines.ts";
import { type HarnessEdit, harnessEditsOf } from "../harness/edits.ts";
import type { Change } from "../repository/change.ts";
import { printHunks } from "../repository/hunks.ts";
import { passing, type RepositoryContext, type Seen, seen, skipped } from "./check.ts";

/** Past so many files, such as a committed node_modules, they are one question. */
const MAX_ITEMS = 5;

const isOfPolicy = ({ path }: HarnessEdit): boolean => path === POLICY_FILE;

/** Objects to a change that edits how it is itself checked. */
export async function harness(context: RepositoryContext): Promise<Seen> {
  const { change } = context;
  if (!change.base) return skipped("a root commit has no earlier settings to compare with");
  const edits = await harnessEditsOf(context);
  if (edits.length === 0) return passing("the test runner's settings are untouched");
  const [ofPolicy, others] = [edits.filter(isOfPolicy), edits.filter((edit) => !isOfPolicy(edit))];
  const alone = (some: HarnessEdit[]): HarnessEdit[][] => some.map((edit) => [edit]);
  const groups = [...alone(ofPolicy), ...(others.length > MAX_ITEMS ? [others] : alone(others))];
  const objections: Objection[] = [];
  for (const group of groups) objections.push(await ask(change, group));
  // The rest of a file with other jobs is still to be accounted for.
  const asked = edits.map(({ path, hunks, substance }) =>
    substance ? { path, lines: hunks.flatMap(linesOfHunk) } : { path },
  );
  return { ...seen(objections), asked };
}

function describe(edits: HarnessEdit[]): string {
  const names = edits.flatMap(({ path, parts }) =>
    parts.length > 0 ? parts.map((part) => `${path} (${part})`) : path,
  );
  return `the change edits how the tests are run: ${listed([...new Set(names)])}`;
}

async function ask(change: Change, edits: HarnessEdit[]): Promise<Objection> {
  const message = describe(edits);
  const hunks = edits.flatMap((edit) => edit.hunks);
  const file = edits[0]?.path ?? "";
  const kind = edits.some(isOfPolicy) ? "policy_changed" : "harness_changed";
  const fields = {
    kind,
    name: file,
    file,
    ...(edits.length > 1 && { files: edits.map(({ path }) => path) }),
    line: hunks[0]?.newLine,
    message,
    excerpt: printHunks(hunks),
  };
  const substance = [];
  for (const edit of edits) substance.push([edit.path, edit.substance ?? (await change.substance(edit.hunks))]);
  return { code: "harness_changed", message, item: signoffItem(fields, substance) };
}
