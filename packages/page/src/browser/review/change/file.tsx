import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type ChangeData, computeNewLineNumber, Decoration, Diff, getChangeKey, Hunk } from "react-diff-view";
import { count } from "../../data/format.ts";
import type { ChangedFile } from "./files.ts";
import { MARKS, type Mark } from "./marks.tsx";
import type { Place } from "./place-link.tsx";
import { shownLines, visible } from "./shown-lines.ts";

const FIRST_LINES = 300;
const MORE_LINES = 1000;
/** Of a longer file, the lines around this many marks are shown too. */
const MARKS_IN_CONTEXT = 50;
const CONTEXT = [-3, -2, -1, 0, 1, 2, 3];

interface Props {
  file: ChangedFile;
  marks: Mark[];
  startsOpen: boolean;
  /** A place in this file to bring into view. */
  target: Place | undefined;
}

/** About how many rows a file has when it opens. */
export function rowsOf({ hunks }: ChangedFile): number {
  return Math.min(
    FIRST_LINES,
    hunks.reduce((sum, { lines }) => sum + lines.length, 0),
  );
}

export function FileDiff({ file, marks, startsOpen, target }: Props): VNode {
  const { path, notes, added, removed } = file;
  const [isOpen, setOpen] = useState(startsOpen);
  const frame = useRef<HTMLDetailsElement>(null);
  const [reached, setReached] = useState<Place>();
  useEffect(() => {
    if (target) setOpen(true);
    setReached(target);
  }, [target]);
  useEffect(() => {
    if (!reached) return;
    const [note, summary] = [`[data-line="${reached.line}"]`, "summary"].map((selector) =>
      frame.current?.querySelector<HTMLElement>(selector),
    );
    (note ?? summary)?.focus({ preventScroll: true });
    (note ?? summary)?.scrollIntoView({ block: "center" });
  }, [reached]);
  return (
    <details class="file" ref={frame} open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{visible(path)}</code> <span class="quiet">{visible(notes.join(", "))}</span>{" "}
        <span class="quiet">
          +{count(added)} −{count(removed)}
        </span>{" "}
        {[...new Set(marks.map(({ kind }) => kind))].map((kind) => (
          <Badge key={kind} kind={kind} />
        ))}
      </summary>
      {isOpen && <Lines file={file} marks={marks} target={target} />}
    </details>
  );
}

function Lines({ file, marks, target }: Omit<Props, "startsOpen">): VNode {
  const [limit, setLimit] = useState(FIRST_LINES);
  const { hunks, hidden } = useMemo(() => {
    const near = marks.filter(({ line }, at) => at < MARKS_IN_CONTEXT || line === target?.line);
    const wanted = near.flatMap((mark) => CONTEXT.map((offset) => noteLineOf(mark) + offset));
    return shownLines(file.hunks, limit, new Set(wanted));
  }, [file, marks, limit, target]);
  const changes = hunks.flatMap((hunk) => hunk.changes).filter(({ type }) => type !== "delete");
  const keys = new Map(changes.map((change) => [computeNewLineNumber(change), getChangeKey(change)]));
  const widgets: Record<string, VNode[]> = {};
  for (const [index, mark] of marks.entries()) {
    const key = keys.get(noteLineOf(mark));
    if (key) widgets[key] = [...(widgets[key] ?? []), <Note key={index} mark={mark} />];
  }
  const isInDiff = (line: number): boolean =>
    file.hunks.some(({ newStart, newLines }) => newStart <= line && line < newStart + newLines);
  const classOf = ({ changes: [change] }: { changes: ChangeData[] }): string | undefined => {
    const at = change ? computeNewLineNumber(change) : -1;
    const mark = marks.find((mark) => mark.line !== undefined && mark.line <= at && at <= noteLineOf(mark));
    return mark && `marked marked-${mark.kind}`;
  };
  return (
    <>
      {marks
        .filter((mark) => !isInDiff(noteLineOf(mark)))
        .map((mark, index) => (
          <Note
            key={index}
            mark={mark}
            where={
              mark.line && file.hunks.length > 0 && !file.notes.includes("deleted")
                ? `line ${mark.line}, outside the lines shown`
                : undefined
            }
          />
        ))}
      {hunks.length > 0 && (
        <Diff viewType="unified" diffType="modify" hunks={hunks} widgets={widgets} generateLineClassName={classOf}>
          {() =>
            hunks.flatMap((hunk, index) => [
              ...(index > 0 ? [<Decoration key={`gap${index}`}>⋯</Decoration>] : []),
              <Hunk key={index} hunk={hunk} />,
            ])
          }
        </Diff>
      )}
      {hidden > 0 && (
        <button type="button" class="more" onClick={() => setLimit(limit + MORE_LINES)}>
          Show more lines ({count(hidden)} hidden)
        </button>
      )}
      {hunks.length === 0 && <p class="note quiet">There are no lines to show.</p>}
    </>
  );
}

const noteLineOf = ({ line, lastLine }: Mark): number => lastLine ?? line ?? Number.NaN;

function Badge({ kind }: Pick<Mark, "kind">): VNode {
  return (
    <span class="badge" data-tone={MARKS[kind].tone}>
      {MARKS[kind].label}
    </span>
  );
}

function Note({ mark: { kind, line, text, detail }, where }: { mark: Mark; where?: string }): VNode {
  return (
    <div class="note" data-tone={MARKS[kind].tone} data-line={line} tabIndex={-1}>
      <p class="verbatim">
        <Badge kind={kind} /> {text} {where && <span class="quiet">{where}</span>}
      </p>
      {detail}
    </div>
  );
}
