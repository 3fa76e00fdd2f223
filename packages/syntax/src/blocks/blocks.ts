import { type Edit, edited } from "../edit.ts";
import { addedIn, type EditedFile } from "../edited-file.ts";
import { callbackLabel } from "../functions.ts";
import { groupBy } from "../group.ts";
import { described } from "../mutants/arms.ts";
import { namesOnOneSide } from "../mutants/counterparts.ts";
import { type Outline, outlineOf } from "../mutants/outline.ts";
import { exemptNodes } from "../mutants/skipped.ts";
import { endOfCode, withDescendants } from "../tree.ts";
import type { Block } from "./block.ts";
import { isStub, needsNoTest } from "./exemptions.ts";
import { type Found, judged } from "./judged.ts";
import { Likenesses } from "./pieces.ts";
import { inserted, type Probe, type Wrapping } from "./probes.ts";
import { type Region, regionsOf } from "./regions.ts";

export interface Probed {
  /** Each after the one around it. */
  blocks: Block[];
  /** The files with their probes, by path. */
  texts: Map<string, string>;
  unread: { path: string; why: string }[];
}

/** Finds the blocks that a change touches, and puts a probe in each. A probe appends its id to the file `log`. */
export async function probe(files: EditedFile[], log: string): Promise<Probed> {
  const renamed = await namesOnOneSide(files);
  const [before, after, unread]: [Found[][], Found[][], Probed["unread"]] = [[], [], []];
  const supports = new Map<string, Edit[]>();
  let fileId = 0;
  for (const file of files) {
    const { path } = file.after;
    const now = await outlineOf(file.after);
    const old = file.before && (await outlineOf(file.before));
    const why = file.unread ?? whyUnparsed(file, now, old);
    if (why !== undefined) unread.push({ path, why });
    if (why !== undefined || !now) continue;
    const found = foundAfter(file, now, renamed, { id: fileId, fileId, log });
    before.push(old ? foundBefore(path, old, renamed) : []);
    after.push(found);
    if (now.root.parts.length > 0) supports.set(path, now.language.probes.support(now, { id: fileId, fileId, log }));
    fileId += found.length;
  }
  const wanted = judged(before.flat(), after.flat());
  const byPath = groupBy(wanted, ({ path }) => [path]);
  const texts = new Map<string, string>();
  for (const { path, text } of files.map((file) => file.after)) {
    const own = byPath.get(path) ?? [];
    if (!own.some(({ block }) => block?.hasProbe)) continue;
    const edits = own.flatMap((piece) => piece.edits ?? []);
    const [opens, closes] = [edits.map(({ open }) => open), edits.map(({ close }) => close).reverse()];
    // At one offset, what is inside closes first and opens last.
    texts.set(path, edited(text, [...closes, ...(supports.get(path) ?? []), ...opens]));
  }
  return { blocks: wanted.flatMap(({ block }) => block ?? []), texts, unread };
}

/** The ids in what the probes wrote. */
export function blocksRun(log: string): Set<number> {
  return new Set(log.match(/^\d+$/gm)?.map(Number));
}

function whyUnparsed(file: EditedFile, now: Outline | undefined, old: Outline | undefined): string | undefined {
  if (!now || (file.before && !old)) return "it is too large to parse";
  const isAdded = addedIn(file);
  const error = now.downward.find((node) => node.type === "ERROR" && (isAdded(node) || !old?.isBroken));
  return error && `line ${error.line} does not parse`;
}

function foundBefore(path: string, outline: Outline, renamed: Set<string>): Found[] {
  const likenesses = new Likenesses(outline, renamed);
  const shared = { path, isTouched: false };
  const blocks = regionsOf(outline)
    .regions.slice(1)
    .map((region): Found => {
      const name = outline.names.get(region.head);
      const isOuter = name !== undefined && !region.head.scope;
      const asLost = isOuter ? { kind: "function" as const, name, oldLine: region.head.line } : undefined;
      return { ...shared, ...likenesses.ofBlock(region), asLost };
    });
  const statements = likenesses.ofStatements().map(({ statement: { kind, name, line }, ...likeness }): Found => {
    return { ...shared, ...likeness, asLost: { kind, name, oldLine: line } };
  });
  return [...blocks, ...statements];
}

/** The blocks have the ids from that of the file on. */
function foundAfter(file: EditedFile, outline: Outline, renamed: Set<string>, first: Probe): Found[] {
  const { path } = file.after;
  const { regions, owners } = regionsOf(outline);
  const [likenesses, exempt, isAdded] = [new Likenesses(outline, renamed), exemptNodes(outline), addedIn(file)];
  const ids = new Map<Region | undefined, number>(regions.map((region, index) => [region, first.id + index]));
  const lines = linesByRegion(file, outline, owners);
  const tests = withDescendants(outline.downward, (node) => outline.language.layout.isTestItem?.(node));
  const incidental = new Set<Region | undefined>();
  const blocks = regions.map((region, index): Found => {
    const { kind, head, last } = region;
    const id = first.id + index;
    const name = outline.names.get(head) ?? outline.names.get(outline.owners.get(head) ?? head);
    const wrapping = wrappingFor(region, outline, { ...first, id });
    if (incidental.has(region.parent) || tests.has(head) || (kind !== "file" && needsNoTest(region, outline)))
      incidental.add(region);
    const block: Block = {
      id,
      path,
      kind,
      name,
      description: describe(region, outline),
      line: kind === "file" ? 1 : head.line,
      endLine: last.endLine,
      lines: lines.get(region) ?? [],
      parent: ids.get(region.parent),
      change: kind === "file" && !file.before ? "new" : "same",
      exempt: incidental.has(region) ? "incidental" : exempt.get(head),
      isStub: isStub(region, outline) && !exempt.has(head),
      hasProbe:
        kind === "file" ? outline.language.probes.reportsLoading && head.parts.length > 0 : wrapping !== undefined,
      statements: [],
      lost: [],
    };
    const edits = wrapping && {
      open: inserted(wrapping.node.start, wrapping.before),
      close: inserted(endOfCode(wrapping.node), wrapping.after),
    };
    return { path, ...likenesses.ofBlock(region), isTouched: isAdded(block), block, edits };
  });
  return [...blocks, ...likenesses.ofStatements().map((it) => ({ path, ...it, isTouched: isAdded(it.statement) }))];
}

function wrappingFor({ kind, head, statements, arm }: Region, outline: Outline, probe: Probe): Wrapping | undefined {
  const { table, language } = outline;
  const skipped = kind === "function" ? statements.findLastIndex(({ brief }) => table.preamble.test(brief)) : -1;
  const closingBrace = kind === "catch" ? head.get("body")?.children.at(-1) : undefined;
  const first = statements[skipped + 1] ?? closingBrace;
  return first && language.probes.around({ head, first, arm }, probe);
}

function linesByRegion(
  { added }: EditedFile,
  { downward }: Outline,
  owners: Map<unknown, Region>,
): Map<Region, number[]> {
  const deepest = new Map<number, Region>();
  for (const token of downward.filter(({ children, start, end }) => children.length === 0 && end > start)) {
    const region = owners.get(token);
    for (let line = token.line, { endLine } = token; region && line <= endLine; line++) {
      if (added.has(line) && region.depth > (deepest.get(line)?.depth ?? -1)) deepest.set(line, region);
    }
  }
  const lines = new Map<Region, number[]>();
  for (const [line, region] of deepest) if (!lines.get(region)?.push(line)) lines.set(region, [line]);
  return lines;
}

const MAX_DESCRIPTION_CHARS = 80;

function describe({ kind, head, arm }: Region, { names }: Outline): string {
  if (kind === "file") return "the top level";
  const name = names.get(head);
  const code = arm ? described(arm) : head.brief;
  const shown = code.length > MAX_DESCRIPTION_CHARS ? `${code.slice(0, MAX_DESCRIPTION_CHARS - 1)}…` : code;
  if (kind === "function") return name ? `\`${name}\`` : `the callback \`${callbackLabel(head) ?? shown}\``;
  return `${{ branch: "the branch", catch: "the branch", loop: "the loop", rest: "the code from" }[kind]} \`${shown}\``;
}
