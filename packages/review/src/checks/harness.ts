import { listed, type Objection, POLICY_FILE, signoffItem } from "@veto/core";
import { type HarnessEdit, harnessEditsOf } from "../harness/edits.ts";
import { printHunks, substanceOf } from "../repository/hunks.ts";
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
  return seen(groups.map(ask));
}

function describe(edits: HarnessEdit[]): string {
  const names = edits.flatMap(({ path, parts }) =>
    parts.length > 0 ? parts.map((part) => `${path} (${part})`) : path,
  );
  return `the change edits how the tests are run: ${listed([...new Set(names)])}`;
}

function ask(edits: HarnessEdit[]): Objection {
  const message = describe(edits);
  // Of a package.json, the lines that name an edited part come first.
  const hunks = edits.flatMap(({ hunks, parts }) => {
    const keys = parts.map((part) => `"${part.replace(/^scripts\./, "")}"`);
    const isAbout = (lines: string[]): number => Number(lines.some((line) => keys.some((key) => line.includes(key))));
    return hunks.toSorted((a, b) => isAbout([...b.removed, ...b.added]) - isAbout([...a.removed, ...a.added]));
  });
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
  const substance = edits.map((edit) => [edit.path, edit.substance ?? substanceOf(edit.hunks)]);
  return { code: "harness_changed", message, item: signoffItem(fields, substance) };
}
