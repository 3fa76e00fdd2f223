import { useMutation } from "@tanstack/preact-query";
import type { ComponentChildren, VNode } from "preact";

interface Props {
  run(): Promise<unknown>;
  /** The name for a screen reader, where many buttons have the same text. */
  label?: string;
  children: ComponentChildren;
}

/** A button that asks the producer for something, once at a time, and says why if that fails. */
export function Action({ run, label, children }: Props): VNode {
  const { mutate, isPending, error } = useMutation({ mutationFn: run });
  return (
    <span class="action">
      <button type="button" aria-label={label} aria-disabled={isPending} onClick={() => isPending || mutate()}>
        {children}
      </button>
      {error && <span role="alert">{error.message}</span>}
    </span>
  );
}
