import { posix } from "node:path";
import { counted, stepsOf } from "@veto/core";
import { type Doctests, type EditedFile, isData, LANGUAGES, lostExamples, rowsDropped } from "@veto/syntax";
import type { RepositoryContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import type { Departure } from "./departure.ts";
import { isCode, isManifest } from "./names.ts";

type Context = Pick<RepositoryContext, "change" | "testSide" | "rules">;

/** The base's doctests that are gone or changed. They lie in the program's files, so the base's tests do not bring them. */
export async function departuresInDoctests(context: Context): Promise<Departure[]> {
  const { changes, sources } = context.change;
  const deleted = new Set(changes.flatMap(({ from, to }) => (to === undefined ? from : [])));
  const departures: Departure[] = [];
  for (const doctests of LANGUAGES.flatMap(({ layout }) => layout.doctests)) {
    const among = (paths: (string | undefined)[]): string[] =>
      paths.flatMap((it) => (it && doctests.files.test(it) ? it : []));
    const before = await sources.base.read(among(changes.map(({ from }) => from)));
    const after = await sources.head.read(among(changes.map(({ to }) => to)));
    const lost = lostExamples(doctests, before, after);
    for (const { path, line, endLine, text, why } of lost.length > 0 && (await areRun(context, doctests)) ? lost : []) {
      const kind = deleted.has(path) ? "removed" : "weakened";
      departures.push({ kind, name: text.split("\n")[0] ?? path, message: why, gist: text, path, line, endLine });
    }
  }
  return departures;
}

async function areRun({ change, rules }: Context, { runBy }: Doctests): Promise<boolean> {
  if (runBy.length === 0 || stepsOf(rules).some(({ run }) => runBy.some((word) => run.includes(word)))) return true;
  return (await change.sources.base.mentioning(runBy)).some((path) => !/\.(md|rst)$/.test(path));
}

/** The cases that the tests' data has lost. The run of the base's tests is silent about one that still passes. */
export async function departuresInData({ change, testSide }: Context): Promise<Departure[]> {
  const files = (await testSide.split()).tests.filter(({ from, to }) => {
    const path = to ?? from ?? "";
    return !isCode(path) && !isManifest(path) && !/requirements|lock|config|\.snap$|\.md$/i.test(posix.basename(path));
  });
  const edits: EditedFile[] = [];
  for (const file of files) if (file.to && isData(file.to)) edits.push(await change.edited(file));
  const departures = rowsDropped(edits).flatMap((count, index): Departure | [] => {
    const { before, unread } = edits[index] ?? {};
    if (!before || unread || count === 0) return [];
    const message = `The tests' data loses ${counted(count, "row", "rows")}.`;
    return { kind: "weakened", name: before.path, message, path: before.path };
  });
  const folders = new Set([...change.sources.head.paths].map(posix.dirname));
  for (const file of files) {
    if (!(await wasOneOfCases({ change }, file, folders))) continue;
    departures.push({
      kind: "removed",
      name: file.from ?? "",
      message: "A file of the tests' data is gone.",
      path: file.from,
    });
  }
  return departures;
}

/** Whether a deleted file is one that tests find by listing a folder, which is still there. */
async function wasOneOfCases(
  { change }: Pick<Context, "change">,
  { from, to }: ChangedPath,
  folders: Set<string>,
): Promise<boolean> {
  if (from === undefined || to !== undefined || !folders.has(posix.dirname(from))) return false;
  const { base, head } = change.sources;
  const isNamed = (await base.mentioning([posix.basename(from)])).some(isCode);
  return !isNamed && (await head.mentioning([posix.basename(posix.dirname(from))])).some(isCode);
}
