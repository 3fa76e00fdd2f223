// One changed source file: which of its blocks and statements still need evidence, and which lines each stands for.
import { type Block, type EditedFile, groupBy, type Mutant } from "@veto/syntax";
import { linesInRange } from "../account/lines.ts";
import type { Covered } from "../account/notes.ts";
import type { ChangedPath } from "../repository/change.ts";
import type { Hunk, LineRange } from "../repository/hunks.ts";

const holds = (outer: LineRange, line: number): boolean => outer.line <= line && line <= outer.endLine;
const holdsCode = (text: string): boolean => /^\s*(?!\/\/|\/?\*|#(?!\[))\S/.test(text);

/** An entry point or an arm for another platform passes untested only while it is new, and no longer than this. */
const MAX_UNTESTABLE_LINES = 3;

export class ChangedCode {
  readonly path: string;
  /** The top level. */
  readonly top: Block | undefined;
  /** The blocks inside it that the tests have to run, each after the one around it. */
  readonly pending: Block[];
  readonly #children: Map<string, Block[]>;
  /** The lines that follow those which the change only removes. */
  readonly #gaps: Set<number>;
  /** The lines at which the change removes or replaces code. */
  readonly #losses: number[];

  /** `settled` holds the lines that old and new agree on, or that a person is asked about already. */
  constructor(
    readonly file: ChangedPath,
    readonly edited: EditedFile,
    readonly hunks: Hunk[],
    readonly blocks: Block[],
    private readonly settled: Covered,
  ) {
    this.path = edited.after.path;
    this.top = blocks.find(({ kind }) => kind === "file");
    this.#children = groupBy(blocks, ({ parent }) => [`${parent}`]);
    this.#gaps = new Set(hunks.filter(({ added }) => added.length === 0).map(({ newLine }) => newLine));
    this.#losses = hunks.filter(({ removed }) => removed.some(holdsCode)).map(({ newLine }) => newLine);
    this.pending = blocks.filter(
      (block) => block !== this.top && block.change !== "same" && this.openLines(block).length > 0,
    );
  }

  isExempt(block: Block): boolean {
    if (block.exempt === undefined || block.exempt === "incidental") return block.exempt !== undefined;
    const parent = this.blocks.find(({ id }) => id === block.parent);
    if (parent?.exempt === block.exempt) return this.isExempt(parent);
    return block.change === "new" && this.#within(block).flatMap(({ lines }) => lines).length <= MAX_UNTESTABLE_LINES;
  }

  /** The changed lines of a block and of those in it, but for the ones that need no test. */
  openLines(block: Block): number[] {
    if (this.isExempt(block)) return [];
    const inner = this.#within(block);
    const spared = inner.filter((one) => this.isExempt(one));
    const added = inner.filter((one) => one.change !== "same" && !spared.includes(one)).flatMap(({ lines }) => lines);
    // A new arm that needs no test may stand where a check stood.
    const rewritten = new Set(spared.filter(({ change }) => change !== "new").flatMap(({ lines }) => lines));
    const losses = this.#losses.filter((line) => block.line < line && line <= block.endLine && !rewritten.has(line));
    let lines = [...added, ...(block.change === "edited" ? losses : [])];
    if (lines.length === 0) {
      // A line that holds several blocks is listed for only one of them, and code that moves in is listed as the same.
      const sparedLines = new Set(spared.flatMap((one) => linesInRange(one)));
      lines = this.#changedLinesIn(block).filter((line) => this.#gaps.has(line) || !sparedLines.has(line));
    }
    return [...new Set(lines)].filter((line) => !this.settled.has(this.path, line)).sort((a, b) => a - b);
  }

  /** The changed lines at the top level that do something, as opposed to importing or exporting a name. */
  topLines(kinds: RegExp, { onlyEdited = false } = {}): number[] {
    const own = new Set([...(this.top?.lines ?? []), ...this.#gaps]);
    const statements =
      this.top?.statements.filter(
        ({ kind, isNew }) => kinds.test(kind) && !(onlyEdited && isNew && kind === "value"),
      ) ?? [];
    const inBlocks = (line: number): boolean =>
      this.#gaps.has(line) && this.pending.some((block) => holds(block, line));
    return statements
      .flatMap(linesInRange)
      .filter((line) => own.has(line) && !inBlocks(line) && !this.settled.has(this.path, line));
  }

  /** The hunks in which a statement of these kinds is lost from the top level. */
  hunksLosing(kinds: RegExp): Hunk[] {
    const lost = new Set(this.top?.lost.filter(({ kind }) => kinds.test(kind)).map(({ oldLine }) => oldLine));
    return this.hunks.filter(
      ({ oldLine, removed, newLine }) =>
        removed.some((_, index) => lost.has(oldLine + index)) && !this.settled.has(this.path, newLine),
    );
  }

  /** The block that a mutant empties or removes, or else the innermost one that holds it. */
  blockAt({ kind, line, endLine }: Mutant): Block | undefined {
    const isWhole = (block: Block): boolean => block.kind === kind && block.line === line;
    const holding = (block: Block): boolean =>
      holds(block, line) && holds(block, endLine) && (block.line < line || block.kind !== "branch");
    return this.blocks.find(isWhole) ?? this.blocks.findLast(holding);
  }

  #within(block: Block): Block[] {
    const all = [block];
    for (const { id } of all) all.push(...(this.#children.get(`${id}`) ?? []));
    return all;
  }

  #changedLinesIn({ line, endLine }: LineRange): number[] {
    // Without braces, the last lines of a block leave their gap below it.
    const range = linesInRange({ line, endLine: endLine + 1 });
    return range.filter((one) => this.#gaps.has(one) || (one <= endLine && this.edited.added.has(one)));
  }
}
