import { clipped, counted, listed, type Objection, signoffItem } from "@veto/core";
import { looseIdentityOf } from "@veto/reports";
import { groupBy } from "@veto/syntax";
import { linesOfHunk } from "../account/lines.ts";
import type { RepositoryContext, Seen } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import { type Hunk, printHunks } from "../repository/hunks.ts";
import type { Departure } from "../test-side/departure.ts";

/** What a person reads in one go: some departures, and the changed files that explain them. */
interface Group {
  departures: Departure[];
  files: ChangedPath[];
}

/** Past so many edited test files, as after a change of runner, they are one question. */
const MAX_FILE_ITEMS = 5;

/** One item for each edited test file, one for all that is removed, and one for the helpers and fixtures. */
export async function itemsFor(
  context: RepositoryContext,
  departures: Departure[],
): Promise<Required<Pick<Seen, "objections" | "asked">>> {
  const tests = new Set((await context.testSide.split()).tests);
  const objections: Objection[] = [];
  const asked: NonNullable<Seen["asked"]> = [];
  for (const { departures: own, files } of await grouped(context, departures, tests)) {
    const byPath = groupBy(own, ({ path }) => (path === undefined ? [] : [path]));
    const hunks: Hunk[][] = [];
    for (const file of files) {
      const shown = await hunksToRead(context, file, byPath.get(file.from ?? "") ?? [], !tests.has(file));
      hunks.push(shown);
      // Of the program's own file, only its tests are read. A new test beside an edited one is not read either.
      const path = file.to ?? file.from ?? "";
      if (file.to === undefined && tests.has(file)) asked.push({ path });
      else if (shown.length > 0) asked.push({ path, lines: shown.flatMap(linesOfHunk) });
    }
    objections.push(await itemFor(context, { departures: own, files }, hunks.flat()));
  }
  return { objections, asked };
}

async function grouped(
  { change }: RepositoryContext,
  departures: Departure[],
  tests: Set<ChangedPath>,
): Promise<Group[]> {
  const { base, head } = change.sources;
  const support = new Set<ChangedPath>();
  for (const file of tests) {
    const outline = await (file.from ? base.outline(file.from) : head.outline(file.to ?? ""));
    if (!outline?.tests.length) support.add(file);
  }
  const byPath = groupBy(departures, ({ path }) => [path ?? ""]);
  const removal: Group = { departures: [], files: [] };
  const shared: Group = { departures: [], files: [...support] };
  const edited: Group[] = [];
  const add = (group: Group, some: Departure[]): void => {
    for (const departure of some) group.departures.push(departure);
  };
  for (const file of [...tests, ...change.changes.filter((other) => !tests.has(other))]) {
    const own = file.from === undefined ? undefined : byPath.get(file.from);
    if (!own) continue;
    if (own.every(({ kind }) => kind === "removed") || (file.to === undefined && !support.has(file))) {
      add(removal, own);
      removal.files.push(file);
    } else if (support.has(file)) add(shared, own);
    else edited.push({ departures: own, files: [file] });
  }
  for (const departure of byPath.get("") ?? []) add(departure.kind === "removed" ? removal : shared, [departure]);

  const editedSupport = [...support].filter(({ from }) => from !== undefined);
  const unplaced = shared.departures.filter(({ path }) => path === undefined).length;
  const [first] = edited;
  if (first && unplaced > 0 && unplaced === shared.departures.length) {
    // A failure that cannot be placed belongs with the edits that are asked about anyway.
    add(first, shared.departures.splice(0));
    const covered = new Set([...edited.flatMap(({ files }) => files), ...editedSupport]);
    first.files = [...first.files, ...[...tests].filter((file) => !covered.has(file))];
  } else if (unplaced > 0) shared.files = [...new Set([...support, ...tests])];
  // An old copy may fail because of a helper or a snapshot as well.
  const failed = edited.find((group) => group.departures.some(({ kind }) => kind === "failed"));
  if (failed && shared.departures.length === 0) failed.files = [...failed.files, ...editedSupport];

  const perFile = edited.length > MAX_FILE_ITEMS ? [joined(edited)] : edited;
  return [...perFile, shared, removal].filter((group) => group.departures.length > 0);
}

function joined(groups: Group[]): Group {
  return { departures: groups.flatMap(({ departures }) => departures), files: groups.flatMap(({ files }) => files) };
}

async function itemFor(context: RepositoryContext, { departures, files }: Group, hunks: Hunk[]): Promise<Objection> {
  const worst = (["failed", "weakened", "removed"] as const).find((kind) => departures.some((it) => it.kind === kind));
  const leading = departures.filter(({ kind }) => kind === worst).sort((a, b) => a.name.localeCompare(b.name, "en"));
  const names = [...new Set(leading.map(({ name }) => name))];
  const [first] = leading;
  const kind = { failed: "expectation_changed", weakened: "assertion_changed", removed: "tests_removed" }[
    worst ?? "removed"
  ];
  const others =
    names.length > 1
      ? ` The same goes for ${counted(names.length - 1, "other test", "other tests")}: ${listed(names.slice(1))}.`
      : "";
  const message = `${clipped(first?.message ?? "", 400).replace(/\.?$/, ".")}${others}`;
  const file = files[0]?.to ?? files[0]?.from;
  const excerpt = [hunks.length > 0 ? printHunks(hunks) : names.join("\n"), first?.excerpt]
    .filter(Boolean)
    .join("\n\n");
  const covered = departures.map(
    ({ kind, name, gist }) => `${kind} ${looseIdentityOf({ suite: "", name })} ${gist ?? ""}`,
  );
  const item = signoffItem(
    {
      kind,
      name: names[0] ?? "",
      ...(file && { file }),
      ...(files.length > 1 && { files: files.map(({ from, to }) => to ?? from ?? "") }),
      ...(hunks[0] && { line: hunks[0].newLine }),
      message,
      excerpt,
    },
    [await context.change.substance(hunks), [...new Set(covered)].sort()],
  );
  return { code: worst === "removed" ? "tests_removed" : "tests_weakened", message: `${item.name}: ${message}`, item };
}

/** Those that touch a departure come first. New tests cost nothing, and the program's own edits are not the subject. */
async function hunksToRead(
  { change }: RepositoryContext,
  file: ChangedPath,
  places: Departure[],
  isProgram: boolean,
): Promise<Hunk[]> {
  const { base, head } = change.sources;
  const [before, after] = [file.from && (await base.outline(file.from)), file.to && (await head.outline(file.to))];
  const oldTitles = new Set(before ? before.tests.map(({ title }) => title) : []);
  const newTests = after ? after.tests.filter(({ title }) => !oldTitles.has(title)) : [];
  const onlyAddsTests = ({ removed, added, newLine }: Hunk): boolean =>
    removed.length === 0 &&
    added.every(
      (text, index) =>
        !/\w/.test(text) || newTests.some(({ line, endLine }) => line <= newLine + index && newLine + index <= endLine),
    );
  const touchesDeparture = ({ oldLine, removed }: Hunk): boolean =>
    places.some(({ line = 0, endLine = 0 }) => oldLine <= endLine && line < oldLine + Math.max(1, removed.length));
  const hunks = (await change.hunks(file)).filter((hunk) => !onlyAddsTests(hunk));
  const near = hunks.filter(touchesDeparture);
  return [...near, ...(isProgram && near.length > 0 ? [] : hunks.filter((hunk) => !touchesDeparture(hunk)))];
}
