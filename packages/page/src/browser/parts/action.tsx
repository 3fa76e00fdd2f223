import { useMutation } from "@tanstack/preact-query";
import type { ComponentChildren, TargetedMouseEvent, VNode } from "preact";
import { useRef } from "preact/hooks";

/** Asks the producer for something, once at a time. */
export function useRequest(run: () => Promise<unknown>): { start(): void; isPending: boolean; error: Error | null } {
  // `isPending` changes only with the next render, which two quick presses do not wait for.
  const isUnderWay = useRef(false);
  const { mutate, isPending, error } = useMutation({
    mutationFn: run,
    onSettled() {
      isUnderWay.current = false;
    },
  });
  function start(): void {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    mutate();
  }
  return { start, isPending, error };
}

/** By the second click of a double click the first may have had its effect, and another button may lie under the pointer. */
export function isSecondClick({ detail }: TargetedMouseEvent<HTMLElement>): boolean {
  return detail > 1;
}

interface Props {
  run(): Promise<unknown>;
  /** The name for a screen reader, where many buttons have the same text. */
  label?: string;
  children: ComponentChildren;
}

/** A button that asks the producer for something, and says why if that fails. */
export function Action({ run, label, children }: Props): VNode {
  const { start, isPending, error } = useRequest(run);
  return (
    <span class="action">
      <button
        type="button"
        aria-label={label}
        aria-disabled={isPending}
        onClick={(event) => isSecondClick(event) || start()}
      >
        {children}
      </button>
      {error && <span role="alert">{error.message}</span>}
    </span>
  );
}
