import { clipped, counted, listed, type Objection, signoffItem } from "@veto/core";
import { looseIdentityOf } from "@veto/reports";
import type { SandboxContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import { type Hunk, printHunks } from "../repository/hunks.ts";
import type { Departure } from "./departures.ts";

/** What a person reads in one go: some departures, and the changed files that explain them. */
interface Group {
  departures: Departure[];
  files: ChangedPath[];
}

/** Past so many edited test files, as after a change of runner, they are one question. */
const MAX_FILE_ITEMS = 5;

/** One item for each edited test file, one for all that is removed, and one for the helpers and fixtures. */
export async function itemsFor(context: SandboxContext, departures: Departure[]): Promise<Objection[]> {
  const { tests, code } = await context.testSide.split();
  const { base, head } = context.change.sources;
  const support: ChangedPath[] = [];
  for (const file of tests) {
    const outline = await (file.from ? base.outline(file.from) : head.outline(file.to ?? ""));
    if (!outline?.tests.length) support.push(file);
  }
  const byPath = new Map<string | undefined, Departure[]>();
  for (const departure of departures)
    if (!byPath.get(departure.path)?.push(departure)) byPath.set(departure.path, [departure]);

  const [removal, shared]: [Group, Group] = [
    { departures: [], files: [] },
    { departures: [], files: support },
  ];
  const edited: Group[] = [];
  for (const file of [...tests, ...code]) {
    const own = file.from === undefined ? undefined : byPath.get(file.from);
    if (!own) continue;
    if (own.every(({ kind }) => kind === "removed") || (file.to === undefined && !support.includes(file))) {
      removal.departures.push(...own);
      removal.files.push(file);
    } else if (support.includes(file)) shared.departures.push(...own);
    else edited.push({ departures: own, files: [file] });
  }
  for (const departure of byPath.get(undefined) ?? [])
    (departure.kind === "removed" ? removal : shared).departures.push(departure);

  const editedSupport = support.filter(({ from }) => from !== undefined);
  if (shared.departures.length > 0 && shared.departures.every(({ path }) => path === undefined) && edited.length > 0) {
    // A failure that cannot be placed belongs with the edits that are asked about anyway.
    edited[0]?.departures.push(...shared.departures.splice(0));
    edited[0]?.files.push(
      ...tests.filter((file) => !edited.some(({ files }) => files.includes(file)) && !editedSupport.includes(file)),
    );
  } else if (shared.departures.some(({ path }) => path === undefined))
    shared.files = [...new Set([...support, ...tests])];
  // An old copy may fail because of a helper or a snapshot as well.
  const failed = edited.find((group) => group.departures.some(({ kind }) => kind === "failed"));
  if (shared.departures.length === 0) failed?.files.push(...editedSupport);

  const perFile = edited.length > MAX_FILE_ITEMS ? [joined(edited)] : edited;
  const objections: Objection[] = [];
  for (const group of [...perFile, shared, removal])
    if (group.departures.length > 0) objections.push(await itemFor(context, group));
  return objections;
}

function joined(groups: Group[]): Group {
  return { departures: groups.flatMap(({ departures }) => departures), files: groups.flatMap(({ files }) => files) };
}

async function itemFor(context: SandboxContext, { departures, files }: Group): Promise<Objection> {
  const hunks: Hunk[] = [];
  for (const file of files) hunks.push(...(await hunksToRead(context, file, departures)));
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
      ...(hunks[0] && { line: hunks[0].newLine }),
      message,
      excerpt,
    },
    [await context.change.substance(hunks), [...new Set(covered)].sort()],
  );
  return { code: worst === "removed" ? "tests_removed" : "tests_weakened", message: `${item.name}: ${message}`, item };
}

/** Those that touch a departure come first. New tests cost nothing, and in Rust the program's own edits are not the subject. */
async function hunksToRead(
  { change, testSide }: SandboxContext,
  file: ChangedPath,
  departures: Departure[],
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
  const places = departures.filter(({ path }) => path === file.from);
  const touchesDeparture = ({ oldLine, removed }: Hunk): boolean =>
    places.some(({ line = 0, endLine = 0 }) => oldLine <= endLine && line < oldLine + Math.max(1, removed.length));
  const hunks = (await change.hunks(file)).filter((hunk) => !onlyAddsTests(hunk));
  const near = hunks.filter(touchesDeparture);
  const isProgram = (await testSide.split()).code.includes(file);
  return [...near, ...(isProgram && near.length > 0 ? [] : hunks.filter((hunk) => !touchesDeparture(hunk)))];
}
