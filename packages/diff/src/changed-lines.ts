import { endOfLine, fromBytes, toBytes } from "./cursor.ts";
import type { Section, Side } from "./section.ts";

const SIGNS = { added: "+", removed: "-" } as const;
const OPPOSITE = { added: "removed", removed: "added" } as const;

/** How often each line is added and removed. */
type Tally = Record<Side, Map<string, number>>;

/** The added and removed lines of a diff, as texts in which they are the lines that start with a sign. */
export class ChangedLines {
  readonly #texts: string[];

  constructor(commits: Section[][]) {
    this.#texts = historiesOf(commits).map((history) =>
      history.length === 1 ? history.map(hunksOf).join("") : netChangeOf(history),
    );
  }

  *lines(side: Side): Generator<string> {
    for (const text of this.#texts) for (const line of linesIn(text, side)) yield fromBytes(line);
  }

  includes(side: Side, wanted: string): boolean {
    const bytes = toBytes(wanted);
    return !bytes.includes("\n") && this.#texts.some((text) => occursIn(text, side, bytes));
  }
}

function hunksOf({ binary, body }: Section): string {
  return binary ? "" : body.text;
}

function occursIn(text: string, side: Side, bytes: string): boolean {
  for (let found = text.indexOf(bytes); found >= 0 && found < text.length; ) {
    const start = text.lastIndexOf("\n", found) + 1;
    const end = endOfLine(text, found);
    if (text[start] === SIGNS[side] && contentOf(text, start, end).includes(bytes)) return true;
    found = text.indexOf(bytes, end + 1);
  }
  return false;
}

function* linesIn(text: string, side: Side): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = endOfLine(text, start);
    if (text[start] === SIGNS[side]) yield contentOf(text, start, end);
    start = end + 1;
  }
}

/** Without the sign, and without the CRs of the file's own line ending or an editor's. */
function contentOf(text: string, start: number, end: number): string {
  let last = end;
  while (text[last - 1] === "\r") last -= 1;
  return text.slice(start + 1, last);
}

/** For each file, through its renames, the sections that change it. */
function historiesOf(commits: Section[][]): Section[][] {
  const histories: Section[][] = [];
  const byName = new Map<string, Section[]>();
  for (const sections of commits) {
    // Within a commit, every old name means the file as it was before that commit.
    const earlier = sections.map(({ status, oldName }) => (status === "copied" ? undefined : byName.get(oldName)));
    for (const { status, oldName } of sections) if (status === "renamed") byName.delete(oldName);
    for (const [position, section] of sections.entries()) {
      const history = earlier[position] ?? [];
      if (history.push(section) === 1) histories.push(history);
      byName.set(section.newName, history);
    }
  }
  return histories;
}

/** A line that one commit adds and a later one removes was never added, and likewise the other way round. */
function netChangeOf(history: Section[]): string {
  const tally: Tally = { added: new Map(), removed: new Map() };
  for (const section of history) {
    const fresh = { added: uncancelled(section, "added", tally), removed: uncancelled(section, "removed", tally) };
    if (section.binary) tally.removed.clear();
    if (section.binary || section.status === "deleted") tally.added.clear();
    for (const side of ["added", "removed"] as const) {
      for (const line of fresh[side]) tally[side].set(line, (tally[side].get(line) ?? 0) + 1);
    }
  }
  const render = (side: Side): string[] => [...tally[side].keys()].map((line) => `${SIGNS[side]}${line}\n`);
  return render("removed").concat(render("added")).join("");
}

function uncancelled(section: Section, side: Side, tally: Tally): string[] {
  const opposite = tally[OPPOSITE[side]];
  const left: string[] = [];
  for (const line of linesIn(hunksOf(section), side)) {
    const count = opposite.get(line) ?? 0;
    if (count === 0) left.push(line);
    else if (count === 1) opposite.delete(line);
    else opposite.set(line, count - 1);
  }
  return left;
}
