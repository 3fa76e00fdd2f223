import { createHash } from "node:crypto";
import { addedIn, type EditedFile } from "../edited-file.ts";
import { compared, namesOnOneSide, type Piece } from "./counterparts.ts";
import { outlineOf } from "./outline.ts";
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

interface Located extends Piece {
  kind: MutantKind;
  mutant: Mutant | undefined;
}

const RANKS = ["new function", "function", "branch", "boundary", "condition", "value"] as const;
const MAX_DESCRIPTION_CHARS = 80;

/** The mutants of what the change adds or edits, in the order in which to try them. */
export async function mutantsOf(files: EditedFile[], seed: string): Promise<Mutant[]> {
  const { before, after } = await sitesIn(files);
  const { changed, added } = compared(before, after);
  const rankOf = (site: Located) => (site.kind === "function" && added.has(site) ? "new function" : site.kind);
  // A function also changes when it only loses lines.
  const wanted = [...changed].filter(
    (site) => site.kind === "function" || (site.isTouched && (site.kind !== "branch" || added.has(site))),
  );
  const ranks = RANKS.map((rank) =>
    wanted.filter((site) => rankOf(site) === rank).flatMap(({ mutant }) => mutant ?? []),
  );
  const advised = new Set<string>();
  const isFirstOnLine = ({ path, line }: Mutant) => advised.size < advised.add(`${line} ${path}`).size;
  return ranks.flatMap((mutants) =>
    spread(shuffled(mutants, seed).filter((mutant) => /function|branch/.test(mutant.kind) || isFirstOnLine(mutant))),
  );
}

async function sitesIn(files: EditedFile[]): Promise<{ before: Located[]; after: Located[] }> {
  const renamed = await namesOnOneSide(files);
  const [before, after]: [Located[], Located[]] = [[], []];
  for (const file of files.toSorted((a, b) => (a.after.path < b.after.path ? -1 : 1))) {
    const [old, now] = [file.before && (await outlineOf(file.before)), await outlineOf(file.after)];
    const [{ path }, isAdded] = [file.after, addedIn(file)];
    const oldSites = old ? sitesOf(old, renamed) : [];
    const oldShapes = new Set(oldSites.map(({ shape }) => shape));
    for (const { kind, shape, likenesses } of oldSites) {
      before.push({ kind, path, shape, likenesses, isTouched: false, mutant: undefined });
    }
    for (const site of now ? sitesOf(now, renamed) : []) {
      const { kind, shape, likenesses } = site;
      const isTouched = isAdded(site);
      const mayChange = isTouched || (kind === "function" && !oldShapes.has(shape));
      after.push({ kind, path, shape, likenesses, isTouched, mutant: mayChange ? mutantAt(site, path) : undefined });
    }
  }
  return { before, after };
}

function mutantAt({ kind, line, endLine, name, from, edit }: Site, path: string): Mutant | undefined {
  const made = edit();
  return made && { kind, path, line, endLine, name, ...made, from: shortened(from), to: shortened(made.to) };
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
