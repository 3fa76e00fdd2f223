import type { Node } from "../tree.ts";

const MAX_SHAPE_CHARS = 2000;

/** The text of a node without its layout, which stays the same when a value that it reads changes. */
export const shapeOf = ({ text }: Node): string =>
  text
    .slice(0, MAX_SHAPE_CHARS)
    .replace(/[\s;,{}()]+/g, "")
    .replace(/["`]/g, "'");
