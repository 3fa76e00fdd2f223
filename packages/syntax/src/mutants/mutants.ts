import { createHash } from "node:crypto";
import { addedIn, type EditedFile, isGenerated } from "../edited-file.ts";
import { unmatched } from "../group.ts";
import { outlineOf } from "./outline.ts";
import { Shapes } from "./shapes.ts";
import { type MutantKind, type Site, sitesOf } from "./sites.ts";

export interface Mutant {
  kind: MutantKind;
  path: string;
  line: number;
  endLine: number;
  /** The function that is emptied, or the one around the mutant. */
  name?: string;
  /** The code and what it becomes, as short texts for people. */
  from: string;
  to: string;
  /** The mutant is the file's text with `replacement` between these offsets. */
  start: number;
  end: number;
  replacement: string;
}

type Located = Site & { path: string; touched: boolean };

const RANKS = ["new function", "function", "branch", "boundary", "condition", "value"] as const;
const MAX_DESCRIPTION_CHARS = 80;

/** The mutants of what the change adds or edits, in the order in which to try them. */
export async function mutantsOf(files: EditedFile[], seed: string): Promise<Mutant[]> {
  const { before, after } = await sitesIn(files);
  const [gone, changed] = unmatched(before, after, ({ kind, shape }) => `${kind} ${shape}`);
  const likeness = (index: 0 | 1) => (site: Located) => `${site.kind} ${site.path} ${site.likenesses[index]}`;
  const added = new Set(unmatched(...unmatched(gone, changed, likeness(0)), likeness(1))[1]);
  const rankOf = (site: Located) => (site.kind === "function" && added.has(site) ? "new function" : site.kind);
  // A function also changes when it only loses lines.
  const wanted = changed.filter(
    (site) => site.kind === "function" || (site.touched && (site.kind !== "branch" || added.has(site))),
  );
  const ranks = RANKS.map((rank) => wanted.filter((site) => rankOf(site) === rank).flatMap(mutantAt));
  const advised = new Set<string>();
  const isFirstOnLine = ({ path, line }: Mutant) => advised.size < advised.add(`${line} ${path}`).size;
  return ranks.flatMap((mutants) =>
    spread(shuffled(mutants, seed).filter((mutant) => /function|branch/.test(mutant.kind) || isFirstOnLine(mutant))),
  );
}

async function sitesIn(files: EditedFile[]): Promise<{ before: Located[]; after: Located[] }> {
  const read = [];
  for (const file of files.toSorted((a, b) => (a.after.path < b.after.path ? -1 : 1))) {
    if (isGenerated(file)) continue;
    read.push({ file, old: file.before && (await outlineOf(file.before)), now: await outlineOf(file.after) });
  }
  const shapes = new Shapes(
    read.flatMap(({ old }) => old ?? []),
    read.flatMap(({ now }) => now ?? []),
  );
  const before = read.flatMap(({ file, old }) =>
    (old ? sitesOf(old, shapes) : []).map((site) => ({ ...site, path: file.after.path, touched: false })),
  );
  const after = read.flatMap(({ file, now }) => {
    const isAdded = addedIn(file);
    return (now ? sitesOf(now, shapes) : []).map((site) => ({
      ...site,
      path: file.after.path,
      touched: isAdded(site),
    }));
  });
  // What the diff leaves alone claims its counterpart first, so that a copy of it counts as new.
  return { before, after: after.sort((a, b) => Number(a.touched) - Number(b.touched)) };
}

function mutantAt({ kind, path, line, endLine, name, from, edit }: Located): Mutant[] {
  const made = edit();
  return made ? [{ kind, path, line, endLine, name, ...made, from: shortened(from), to: shortened(made.to) }] : [];
}

function shortened(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > MAX_DESCRIPTION_CHARS ? `${line.slice(0, MAX_DESCRIPTION_CHARS - 1)}…` : line;
}

function shuffled(mutants: Mutant[], seed: string): Mutant[] {
  const lotOf = ({ path, start, to }: Mutant) =>
    createHash("sha256").update(`${seed}\0${path}\0${start}\0${to}`).digest().readUIntBE(0, 6);
  return sortedBy(mutants, lotOf);
}

/** Each file gets a turn before any gets its next. */
function spread(mutants: Mutant[]): Mutant[] {
  const turns = new Map<string, number>();
  return sortedBy(mutants, ({ path }) => turns.set(path, (turns.get(path) ?? 0) + 1).get(path) ?? 0);
}

function sortedBy(mutants: Mutant[], keyOf: (mutant: Mutant) => number): Mutant[] {
  const keyed = mutants.map((mutant) => ({ mutant, key: keyOf(mutant) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ mutant }) => mutant);
}
