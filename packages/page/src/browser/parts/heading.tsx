import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Veto`;
  }, [title]);
}

/** A view's heading takes the focus, so that a keyboard or a screen reader starts at the new view's top. */
export function Heading({ text }: { text: string }): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useTitle(text);
  useEffect(() => {
    if (!heading.current?.closest("main")?.contains(document.activeElement)) {
      heading.current?.focus({ preventScroll: true });
    }
  }, []);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {text}
    </h1>
  );
}
