import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { count } from "../../data/format.ts";
import { LINE_WORDS } from "./account.ts";
import type { ChangedFile } from "./files.ts";
import { FIRST_LINES, Lines, type LinesProps } from "./lines.tsx";
import { MarkBadge } from "./marks.tsx";
import type { Place } from "./place-link.tsx";

/** About how many rows a file has when it opens. */
export function rowsOf({ hunks }: ChangedFile): number {
  return Math.min(
    FIRST_LINES,
    hunks.reduce((sum, { lines }) => sum + lines.length, 0),
  );
}

export function FileDiff({ startsOpen, ...props }: LinesProps & { startsOpen: boolean }): VNode {
  const { file, marks, account, target } = props;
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
        <code>{path}</code> <span class="quiet">{notes.join(", ")}</span>{" "}
        <span class="quiet">
          +{count(added)} −{count(removed)}
        </span>{" "}
        {account && !marks.some(({ item }) => item) && (
          <span class="badge" data-tone={LINE_WORDS[account.status].tone}>
            {LINE_WORDS[account.status].label}
          </span>
        )}
        {[...new Set(marks.map(({ kind }) => kind))].map((kind) => (
          <MarkBadge key={kind} kind={kind} />
        ))}
      </summary>
      {isOpen && <Lines {...props} />}
    </details>
  );
}
