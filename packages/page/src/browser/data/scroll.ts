// The browser restores the scroll position before a view has its data, when there is nothing to scroll. So the page does.
import { unlessBlocked } from "./storage.ts";

/** The entry and the position at which the page was unloaded. A reload would lose a change to `history.state` made then. */
const LEFT = "veto.scroll.v1";
const tops = new Map<number, number>();
let shownEntry: number | undefined;

/** Notes the position as a view is left. Returns the function that stops it. */
export function watchScroll(): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => shownEntry !== undefined && tops.set(shownEntry, scrollY), { signal });
  addEventListener("pagehide", () => unlessBlocked(() => sessionStorage.setItem(LEFT, `${shownEntry} ${scrollY}`)), {
    signal,
  });
  return () => stop.abort();
}

/** Scrolls to where this entry of the history was left, as soon as the view is long enough and unless the reader moves. */
export function restoreScroll(): () => void {
  const { entry = Math.random() }: { entry?: number } = history.state ?? {};
  const [leftEntry, leftTop = 0] =
    unlessBlocked(() => sessionStorage.getItem(LEFT))
      ?.split(" ")
      .map(Number) ?? [];
  history.replaceState({ entry }, "");
  shownEntry = entry;
  const top = tops.get(entry) ?? (leftEntry === entry ? leftTop : 0);
  const stop = new AbortController();
  const scroll = (): void => {
    scrollTo(0, top);
    if (scrollY >= top - 1) stop.abort();
  };
  const growth = new ResizeObserver(scroll);
  growth.observe(document.body);
  stop.signal.addEventListener("abort", () => growth.disconnect());
  for (const move of ["wheel", "pointerdown", "keydown"])
    addEventListener(move, () => stop.abort(), { signal: stop.signal, passive: true });
  scroll();
  return () => stop.abort();
}
