import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, counted } from "../data/format.ts";

/** Only so much is in the document at once, so that a log of any size scrolls smoothly. */
const PAGE_LINES = 500;
const LINE_CHARACTERS = 2000;
const LOOKS_LIKE_FAILURE = /^\s*(?:not ok\b|FAIL|[✕✖✗×]|\w*Error\b|error\b)/;

/** `end` counts the lines that are on view or before it, and `line` is the one to scroll to. */
interface Place {
  end: number;
  line: number | "first" | "last";
}

/** The first line that looks like a failure, or else the end, where a runner sums up. */
function openingPlace(lines: string[]): Place {
  const line = lines.findIndex((text) => LOOKS_LIKE_FAILURE.test(text));
  return line < 0 ? { end: lines.length, line: "last" } : { end: line + PAGE_LINES / 2, line };
}

export function LogLines({ lines }: { lines: string[] }): VNode {
  const [needle, setNeedle] = useState("");
  const [place, setPlace] = useState(() => openingPlace(lines));
  const frame = useRef<HTMLElement>(null);
  const pattern = useMemo(
    () => (needle ? new RegExp(needle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i") : null),
    [needle],
  );
  const matching = useMemo(
    () => [...lines.keys()].filter((at) => pattern?.test(lines[at] ?? "") ?? true),
    [lines, pattern],
  );
  const end = Math.min(Math.max(place.end, PAGE_LINES), matching.length);
  const start = Math.max(0, end - PAGE_LINES);

  useLayoutEffect(() => {
    const box = frame.current;
    const target = box?.querySelector<HTMLElement>("[aria-current=true]");
    if (!box) return;
    if (target) box.scrollTop = target.offsetTop - box.clientHeight / 4;
    else box.scrollTop = place.line === "last" ? box.scrollHeight : 0;
  }, [place]);

  function find(text: string): void {
    setNeedle(text);
    setPlace({ end: 0, line: "first" });
  }
  function showInContext(line: number): void {
    setNeedle("");
    setPlace({ end: line + PAGE_LINES / 2, line });
    frame.current?.focus();
  }
  const turn = (name: string, possible: boolean, to: Place): VNode => (
    <button type="button" aria-disabled={!possible} onClick={() => possible && setPlace(to)}>
      {name}
    </button>
  );

  return (
    <>
      <div class="log-tools">
        <input
          type="search"
          aria-label="Find in the log"
          placeholder="Find in the log"
          value={needle}
          onInput={(event) => find(event.currentTarget.value)}
        />
        <span class="quiet" role="status">
          {matching.length > PAGE_LINES && `${count(start + 1)}–${count(end)} of `}
          {counted(matching.length, pattern ? "matching line" : "line")}
        </span>
        {matching.length > PAGE_LINES && (
          <span class="segments">
            {turn("Start", true, { end: 0, line: "first" })}
            {turn("Earlier", start > 0, { end: start, line: "last" })}
            {turn("Later", end < matching.length, { end: end + PAGE_LINES, line: "first" })}
            {turn("End", true, { end: matching.length, line: "last" })}
          </span>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="log" ref={frame} tabIndex={0} aria-label="Output">
        {matching.slice(start, end).map((at) => {
          const line = lines[at] ?? "";
          return (
            <div
              key={at}
              aria-current={at === place.line}
              class={LOOKS_LIKE_FAILURE.test(line) ? "failure" : undefined}
            >
              {pattern ? (
                <button type="button" title="Show in context" onClick={() => showInContext(at)}>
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
