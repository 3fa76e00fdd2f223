// Nearly all text on the page comes from a change, so what would make it read as other text is spelled out everywhere.
import { visible } from "@veto/core";
import { type ComponentChildren, options } from "preact";

function spelledOut(children: ComponentChildren): ComponentChildren {
  if (typeof children === "string") return visible(children);
  return Array.isArray(children) ? children.map(spelledOut) : children;
}

export function spellOutHiddenCharacters(): void {
  const next = options.vnode;
  options.vnode = (vnode) => {
    if (vnode.props.children) vnode.props.children = spelledOut(vnode.props.children);
    next?.(vnode);
  };
}
