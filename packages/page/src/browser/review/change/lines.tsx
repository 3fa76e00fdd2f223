import type { VNode } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import {
  type ChangeData,
  computeNewLineNumber,
  Decoration,
  Diff,
  type GutterOptions,
  getChangeKey,
  Hunk,
} from "react-diff-view";
import { count } from "../../data/format.ts";
import { SequelContext } from "../signoff/asking.tsx";
import { DraftContext } from "../signoff/draft.tsx";
import { type FileAccount, LINE_WORDS, type LineStatus, rangeFinder, statusOfAsked } from "./account.ts";
import type { ChangedFile } from "./files.ts";
import { MARKS, type Mark, MarkBadge } from "./marks.tsx";
import type { Place } from "./place-link.tsx";
import { CONTEXT_LINES, shownLines } from "./shown-lines.ts";

export const FIRST_LINES = 300;
const MORE_LINES = 1000;
/** Of a longer file, the lines around this many marks are shown too. */
const MARKS_IN_CONTEXT = 50;
const CONTEXT = Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, at) => at - CONTEXT_LINES);

export interface LinesProps {
  file: ChangedFile;
  marks: Mark[];
  account: FileAccount | undefined;
  /** Leaves out the lines that nobody has to read. */
  isBrief: boolean;
  /** A place in this file to bring into view. */
  target: Place | undefined;
}

export function Lines({ file, marks, account, isBrief, target }: LinesProps): VNode {
  const [limit, setLimit] = useState(FIRST_LINES);
  const rangeAt = useMemo(() => {
    const find = rangeFinder(account);
    return (change: ChangeData | undefined) =>
      change && change.type !== "normal"
        ? find(change.type === "insert" ? "head" : "base", change.lineNumber)
        : undefined;
  }, [account]);
  const { hunks, hidden } = useMemo(() => {
    const near = marks.filter(
      ({ line, item }, at) => (at < MARKS_IN_CONTEXT && (item || !isBrief)) || line === target?.line,
    );
    const wanted = new Set(near.flatMap((mark) => CONTEXT.map((offset) => noteLine(mark) + offset)));
    // A line that the account leaves out has no reason to go unread.
    const isToRead = (change: ChangeData): boolean =>
      change.type !== "normal" && (rangeAt(change)?.status ?? "asked") === "asked";
    return shownLines(file.hunks, { limit, wanted, only: isBrief ? isToRead : undefined });
  }, [file, marks, limit, target, isBrief, rangeAt]);

  const itemsOfFile = marks.flatMap(({ item }) => item ?? []);
  const answers = {
    ticked: useContext(DraftContext)?.ticked ?? [],
    given: [...useContext(SequelContext).answers, ...marks.filter(({ kind }) => kind === "given")].flatMap(
      ({ item }) => item ?? [],
    ),
  };
  function statusAt(change: ChangeData | undefined): LineStatus | undefined {
    const range = rangeAt(change);
    return range?.status === "asked" ? statusOfAsked(range.item ? [range.item] : itemsOfFile, answers) : range?.status;
  }
  function classAt({ changes: [change] }: { changes: ChangeData[] }): string | undefined {
    const [at, status] = [change ? computeNewLineNumber(change) : -1, statusAt(change)];
    if (rangeAt(change)?.status === "asked") return `marked marked-${status}`;
    const mark = marks.find((mark) => mark.line !== undefined && mark.line <= at && at <= noteLine(mark));
    return mark && `marked marked-${mark.kind}`;
  }
  /** A changed line has a number on one side only, and its status stands on the other. */
  function gutter({ change, renderDefault }: GutterOptions) {
    const status = statusAt(change);
    return renderDefault() || (status && <StatusMark status={status} />);
  }

  const changes = hunks.flatMap((hunk) => hunk.changes).filter(({ type }) => type !== "delete");
  const keys = new Map(changes.map((change) => [computeNewLineNumber(change), getChangeKey(change)]));
  const widgets: Record<string, VNode[]> = {};
  for (const [index, mark] of marks.entries()) {
    const key = keys.get(noteLine(mark));
    if (key) widgets[key] = [...(widgets[key] ?? []), <Note key={index} mark={mark} />];
  }
  const isInDiff = (line: number): boolean =>
    file.hunks.some(({ newStart, newLines }) => newStart <= line && line < newStart + newLines);
  const hasNewLines = file.hunks.length > 0 && !file.notes.includes("deleted");
  return (
    <>
      {account?.why && <p class="note quiet">{account.why}</p>}
      {marks
        .filter((mark) => !isInDiff(noteLine(mark)))
        .map((mark, index) => (
          <Note
            key={index}
            mark={mark}
            where={mark.line && hasNewLines ? `line ${mark.line}, outside the lines shown` : undefined}
          />
        ))}
      {hunks.length > 0 && (
        <Diff
          viewType="unified"
          diffType="modify"
          hunks={hunks}
          widgets={widgets}
          generateLineClassName={classAt}
          renderGutter={gutter}
        >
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
      {file.hunks.length === 0 && <p class="note quiet">There are no lines to show.</p>}
    </>
  );
}

const noteLine = ({ line, lastLine }: Mark): number => lastLine ?? line ?? Number.NaN;

export function StatusMark({ status }: { status: LineStatus }): VNode {
  const { label, mark, tone } = LINE_WORDS[status];
  return (
    <span class="status" role="img" aria-label={label} title={label} data-tone={tone}>
      {mark}
    </span>
  );
}

function Note({ mark: { kind, line, text, detail }, where }: { mark: Mark; where?: string }): VNode {
  return (
    <div class="note" data-tone={MARKS[kind].tone} data-line={line} tabIndex={-1}>
      <p class="verbatim">
        <MarkBadge kind={kind} /> {text} {where && <span class="quiet">{where}</span>}
      </p>
      {detail}
    </div>
  );
}
