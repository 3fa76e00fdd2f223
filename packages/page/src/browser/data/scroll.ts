// The browser restores the scroll position before a view has its data, when there is nothing to scroll. So the page does.

const tops = new Map<number, number>();
let shownEntry: number | undefined;

/** Notes the position as a view is left. Returns the function that stops it. */
export function watchScroll(): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => shownEntry !== undefined && tops.set(shownEntry, scrollY), { signal });
  addEventListener("pagehide", () => history.replaceState({ entry: shownEntry, top: scrollY }, ""), { signal });
  return () => stop.abort();
}

/** Scrolls to where this entry of the history was left, as soon as the view is long enough and unless the reader moves. */
export function restoreScroll(): () => void {
  const { entry = Math.random(), top: beforeReload = 0 }: { entry?: number; top?: number } = history.state ?? {};
  history.replaceState({ entry }, "");
  shownEntry = entry;
  const top = tops.get(entry) ?? beforeReload;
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
