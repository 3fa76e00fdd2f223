import type { TargetedEvent, TargetedKeyboardEvent, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, counted } from "../../data/format.ts";
import { CUT_NOTE, looksLikeFailure } from "./text.ts";

/** Only so much is in the document at once, so that a log of any size scrolls smoothly. */
const PAGE_LINES = 500;
const LINE_CHARACTERS = 2000;

/** `end` counts the lines that are on view or before it, and `line` is the one to scroll to. */
interface Place {
  end: number;
  line: number | "first" | "last";
}

/** The end of a log that grows moves on with it. */
const END: Place = { end: Number.POSITIVE_INFINITY, line: "last" };
const START: Place = { end: 0, line: "first" };
const DIRECTIONS = new Map(Object.entries({ ArrowUp: -1, PageUp: -1, ArrowDown: 1, PageDown: 1 }));
const isAtEnd = (box: HTMLElement): boolean => box.scrollHeight - box.scrollTop - box.clientHeight < 8;
const around = (line: number): Place => ({ end: line + PAGE_LINES / 2, line });

/** Opens at the line `opening`, or else at the end, where a runner sums up. */
export function LogLines({
  lines,
  opening = -1,
  label = "Output",
}: {
  lines: string[];
  opening?: number;
  label?: string;
}): VNode {
  const [needle, setNeedle] = useState("");
  const [place, setPlace] = useState(opening < 0 ? END : around(opening));
  /** The log's length when the reader scrolled away from its end. */
  const [heldAt, setHeldAt] = useState<number>();
  const frame = useRef<HTMLElement>(null);
  const pattern = useMemo(
    () => (needle ? new RegExp(needle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i") : null),
    [needle],
  );
  const matching = useMemo(
    () => pattern && [...lines.keys()].filter((at) => pattern.test(lines[at] ?? "")),
    [lines, pattern],
  );
  const cutAt = useMemo(() => lines.findIndex((line) => CUT_NOTE.test(line)), [lines]);
  const total = (matching ?? lines).length;
  const end = Math.min(Math.max((place.end === END.end && heldAt) || place.end, PAGE_LINES), total);
  const start = Math.max(0, end - PAGE_LINES);

  useLayoutEffect(() => {
    const box = frame.current;
    const target = box?.querySelector<HTMLElement>("[aria-current=true]");
    if (!box || (place.end === END.end && heldAt !== undefined)) return;
    if (target) box.scrollTop = target.offsetTop - box.clientHeight / 4;
    else box.scrollTop = place.line === "last" ? box.scrollHeight : 0;
  }, [place, place.end === END.end && heldAt === undefined && lines]);

  function onScroll({ currentTarget: box }: TargetedEvent<HTMLElement>): void {
    setHeldAt(isAtEnd(box) ? undefined : (heldAt ?? lines.length));
  }

  function goTo(to: Place): void {
    setHeldAt(undefined);
    setPlace({ ...to });
  }
  function find(text: string): void {
    setNeedle(text);
    setPlace({ ...START });
  }
  function showInContext(line: number): void {
    setNeedle("");
    setPlace(around(line));
    frame.current?.focus();
  }
  const earlier: Place = { end: start, line: "last" };
  const later: Place = { end: end + PAGE_LINES, line: "first" };
  /** Only a page of the log is in the box, so at its edge the keys turn to the next. */
  function onKeyDown(event: TargetedKeyboardEvent<HTMLElement>): void {
    const { key, currentTarget: box, target } = event;
    const direction = DIRECTIONS.get(key);
    const row = target instanceof HTMLButtonElement && key.startsWith("Arrow") ? target.parentElement : null;
    const neighbour = row && direction && (direction > 0 ? row.nextElementSibling : row.previousElementSibling);
    const turnsBack = direction === -1 && box.scrollTop < 1 && start > 0 && earlier;
    const turnsOn = direction === 1 && isAtEnd(box) && end < total && later;
    const to = key === "Home" ? START : key === "End" ? END : turnsBack || turnsOn;
    if (!neighbour && !to) return;
    event.preventDefault();
    if (neighbour) neighbour.querySelector("button")?.focus();
    else if (to) {
      box.focus();
      goTo(to);
    }
  }
  const turn = (name: string, possible: boolean, to: Place): VNode => (
    <button type="button" aria-disabled={!possible} onClick={() => possible && goTo(to)}>
      {name}
    </button>
  );

  return (
    <>
      {cutAt >= 0 && (
        <p class="notice">
          <strong>Part of this log is missing.</strong> The output exceeded the size limit, so it was cut.{" "}
          <button type="button" class="link" onClick={() => showInContext(cutAt)}>
            Show where
          </button>
        </p>
      )}
      <div class="log-tools">
        <input
          type="search"
          aria-label="Find in the log"
          placeholder="Find in the log"
          value={needle}
          onInput={(event) => find(event.currentTarget.value)}
        />
        <span class="quiet" role="status">
          {total > PAGE_LINES && `${count(start + 1)}–${count(end)} of `}
          {counted(total, pattern ? "matching line" : "line")}
        </span>
        {total > PAGE_LINES && (
          <span class="segments">
            {turn("Start", true, START)}
            {turn("Earlier", start > 0, earlier)}
            {turn("Later", end < total, later)}
            {turn("End", true, END)}
          </span>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="log" ref={frame} tabIndex={0} aria-label={label} onScroll={onScroll} onKeyDown={onKeyDown}>
        {Array.from({ length: end - start }, (_, index) => {
          const at = matching?.[start + index] ?? start + index;
          const line = lines[at] ?? "";
          return (
            <div
              key={at}
              aria-current={at === place.line}
              class={CUT_NOTE.test(line) ? "cut" : looksLikeFailure(line) ? "failure" : undefined}
            >
              {pattern ? (
                <button
                  type="button"
                  tabIndex={index === 0 ? 0 : -1}
                  title="Show in context"
                  onClick={() => showInContext(at)}
                >
                  {at + 1}
                </button>
              ) : (
                <span>{at + 1}</span>
              )}
              <Excerpt line={line} pattern={pattern} />
            </div>
          );
        })}
      </section>
    </>
  );
}

/** A long line is cut around its match, or else after its start. */
function Excerpt({ line, pattern }: { line: string; pattern: RegExp | null }): VNode {
  const match = pattern?.exec(line);
  const at = match?.index ?? 0;
  const after = at + (match?.[0].length ?? 0);
  const from = Math.max(0, at - LINE_CHARACTERS / 2);
  const to = Math.max(after, from + LINE_CHARACTERS);
  return (
    <samp>
      {from > 0 && <i>… </i>}
      {line.slice(from, at)}
      {match && <mark>{match[0]}</mark>}
      {line.slice(after, to)}
      {line.length > to && <i> … {counted(line.length - to, "more character")}</i>}
    </samp>
  );
}
