import { field, type Node, named, textAt } from "../../tree.ts";
import { guard } from "./guards.ts";
import type { Guard } from "./model.ts";

const PASSES_ON = /^(parenthesized_expression|array|arguments|spread_element|ternary_expression|as_expression)$/;
const MAX_SEARCHED_CHARS = 20_000;

/** Whether a handler of a rejection fails the test in its turn. */
const fails = ({ text }: Node): boolean =>
  /^(done|reject|t\.end)$|\b(throw|fail|error|ifError|(done|reject)\(\w)/.test(text);

/** What keeps the rejection of a JavaScript promise from failing its test. */
export function guardsOfPromise(promise: Node): Guard[] {
  let node = promise;
  for (let { parent } = node; parent; node = parent, parent = node.parent) {
    if (parent.type === "call_expression") {
      const callee = field(parent, "function");
      const method = textAt(callee, "property");
      const handler = node === callee && named(field(parent, "arguments"))[["catch", "then"].indexOf(method)];
      if ((handler && !fails(handler)) || /^(allSettled|race|any)$/.test(method)) return [guard("catch")];
    } else if (parent.type !== "member_expression" && !PASSES_ON.test(parent.type)) break;
  }
  return isWaitedFor(node) ? [] : [guard("unawaited")];
}

function isWaitedFor({ parent }: Node): boolean {
  if (parent?.type !== "variable_declarator")
    return !/^(expression_statement|unary_expression)$/.test(parent?.type ?? "");
  const block = parent.parent?.parent ?? parent;
  const rest = block.text.slice(parent.end - block.start, parent.end - block.start + MAX_SEARCHED_CHARS);
  return (rest.match(/\b(await|return)\b.*/g) ?? []).some((line) =>
    line.split(/[^\w$]+/).includes(textAt(parent, "name")),
  );
}
