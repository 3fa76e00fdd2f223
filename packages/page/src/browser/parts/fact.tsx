import type { ComponentChildren, VNode } from "preact";

/** One entry of a `dl`, left out if it has no value. */
export function Fact({ name, children }: { name: string; children: ComponentChildren }): VNode | null {
  if (!children) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

/** The whole value is in the page and one click selects it; only its display is cut. */
export function Hash({ name, value }: { name: string; value: string | null | undefined }): VNode {
  return (
    <Fact name={name}>
      {value && (
        <code class="hash" title={value}>
          {value}
        </code>
      )}
    </Fact>
  );
}
