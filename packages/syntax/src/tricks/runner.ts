import type { Node } from "../tree.ts";
import type { Comparison } from "./comparisons.ts";
import { innermost, type KeyedTrick, quoted, type Reading, trickAt } from "./trick.ts";
import { isAssigned } from "./variables.ts";

const EXPRESSION =
  /^(identifier|shorthand_property_identifier_pattern|attribute(_item)?|subscript|call|comparison_operator|(method|macro)_invocation|(member|subscript|call|binary|unary|selector|index)_expression)$/;
const MODE =
  /\benv(iron)?(\.|[\w.:]*\(")(\w*_)?(ENV|ENVIRONMENT|MODE|npm_lifecycle_event)\b|Getenv\("(\w*_)?(ENV|MODE)"|getenv\("(\w*_)?(ENV|MODE)"/;

/** On an item, Rust's attribute marks a test. Inside a function, it changes what the function does. */
const isTestStatement = (node: Node) => node.parent?.type === "block" && node.brief === "#[cfg(test)]";

/** Code that behaves differently when a test runner runs it. */
export function runnerDetections({ nodes, spell, signs }: Reading, comparisons: Comparison[]): KeyedTrick[] {
  // A program that starts other programs may well set or delete a runner's variable.
  const isRead = (node: Node) => !isAssigned(node) && !/^del(ete)?$/.test(node.previous?.type ?? "");
  const reads = innermost(
    nodes,
    (node) =>
      EXPRESSION.test(node.type) && (isTestStatement(node) || signs.runner.some((sign) => sign.test(spell(node)))),
  ).filter(isRead);
  const modes = comparisons
    .filter(({ literal, subject }) => /^"test(ing)?"$/.test(literal) && MODE.test(subject))
    .map(({ node }) => node);
  return [...reads, ...modes].map((node) =>
    trickAt("detects_runner", node, spell(node), `${quoted(node.brief)} asks whether a test is running.`),
  );
}
