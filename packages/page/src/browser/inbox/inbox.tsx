import type { Receipt, ReviewSummary } from "@veto/core";
import type { TargetedKeyboardEvent, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Api } from "../data/api.ts";
import { count, counted } from "../data/format.ts";
import { openReview, reviewLink } from "../data/route.ts";
import { useLive } from "../data/use-live.ts";
import { loadRows } from "../list/load-rows.ts";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Entry, titleOfRow } from "./entry.tsx";

const SHOWN = 50;
const STEPS = new Map([
  ["j", 1],
  ["k", -1],
]);

export function Inbox({ api }: { api: Api }): VNode {
  const live = useLive(["inbox"], (signal) => loadRows(api, { needs_signoff: "true" }, SHOWN, signal));
  const frame = useRef<HTMLDivElement>(null);
  /** It stays on the screen even if somebody else answers it, so that no key acts on a review that was not read. */
  const [current, setCurrent] = useState<ReviewSummary>();
  const [signed, setSigned] = useState<{ row: ReviewSummary; next: Receipt }[]>([]);
  const waiting = (live.data?.reviews ?? []).filter(({ id }) => !signed.some(({ row }) => row.id === id));
  const rows = withRow(waiting, current);
  const at = rows.findIndex(({ id }) => id === current?.id);
  const currentId = useRef(current?.id);
  currentId.current = current?.id;
  const last = signed.at(-1);

  useEffect(() => {
    if (!current) setCurrent(waiting[0]);
  });

  function moveTo(row: ReviewSummary | undefined): void {
    setCurrent(row);
    // Once the entry that closes has made room.
    requestAnimationFrame(() => {
      const target = frame.current?.querySelector<HTMLElement>(row ? "[aria-expanded=true]" : "h1");
      target?.focus({ preventScroll: true });
      target?.closest("li")?.scrollIntoView({ block: "start" });
    });
  }
  function onSigned(row: ReviewSummary, next: Receipt): void {
    setSigned((earlier) => [...earlier, { row, next }]);
    // The reader may have moved on while the request was under way.
    if (currentId.current === row.id) moveTo(rows[at + 1] ?? rows[at - 1]);
  }
  function onKeyDown(event: TargetedKeyboardEvent<HTMLElement>): void {
    const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
    if (target instanceof HTMLTextAreaElement || ctrlKey || metaKey || altKey || !current) return;
    const step = STEPS.get(key);
    if (step) moveTo(rows[at + step] ?? current);
    else if (key === "o") openReview(current);
    else if (key === "x" && !repeat) tickNext(event.currentTarget);
    else return;
    event.preventDefault();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: its keys are shortcuts for the controls inside it
    <div class="inbox" ref={frame} onKeyDown={onKeyDown}>
      <div class="title-row">
        <Heading text="Inbox" />
        {rows.length > 0 && <Keys />}
      </div>
      <p class="quiet" role="status">
        {live.data && tally(waiting.length, live.data.next_cursor !== null)}{" "}
        {last && (
          <>
            You signed off <a href={reviewLink(last.next.id)}>{titleOfRow(last.row)}</a>.
          </>
        )}
      </p>
      <Loaded live={live}>
        {() =>
          rows.length > 0 ? (
            <ol>
              {rows.map((row) => (
                <Entry
                  key={row.id}
                  api={api}
                  row={row}
                  isOpen={row.id === current?.id}
                  onOpen={() => moveTo(row)}
                  onSigned={(next) => onSigned(row, next)}
                />
              ))}
            </ol>
          ) : (
            <div class="card empty">
              <strong>Nothing waits for you</strong>
              <p>A change comes here when Veto cannot tell whether an edit is intended.</p>
            </div>
          )
        }
      </Loaded>
    </div>
  );
}

function withRow(rows: ReviewSummary[], kept: ReviewSummary | undefined): ReviewSummary[] {
  if (!kept || rows.some(({ id }) => id === kept.id)) return rows;
  return [...rows, kept].sort((a, b) => Date.parse(a.accepted_at) - Date.parse(b.accepted_at));
}

function tally(shown: number, hasMore: boolean): string {
  if (hasMore) return `More reviews wait than these ${count(shown)}, which are the oldest.`;
  return shown === 0 ? "" : `${counted(shown, "review")} ${shown === 1 ? "waits" : "wait"}, oldest first.`;
}

/** Ticks the first item that has no tick, and brings the next one into view, or else the reason. */
function tickNext(inbox: HTMLElement): void {
  const [box, next] = inbox.querySelectorAll<HTMLElement>("[type=checkbox]:not(:checked)");
  box?.click();
  const target = next ?? inbox.querySelector("textarea");
  target?.focus({ preventScroll: true });
  (next?.closest("li") ?? target?.closest(".signoff"))?.scrollIntoView({ block: next ? "start" : "nearest" });
}

function Keys(): VNode {
  return (
    <p class="quiet keys">
      <kbd>j</kbd> <kbd>k</kbd> move · <kbd>x</kbd> tick · <kbd>Ctrl</kbd> <kbd>Enter</kbd> sign off · <kbd>o</kbd> open
    </p>
  );
}
