import { isLogger } from "../mutants/outline.ts";
import { descendantsOf, type Node } from "../tree.ts";

export function isDocstring({ type, parts: [first, second], parent }: Node): boolean {
  const isProse = first !== undefined && first.type === "string" && !second && !/^\w*f/i.test(first.text);
  return isProse && type === "expression_statement" && /^(block|module)$/.test(parent?.type ?? "");
}

const FORMATS = /^(JSON\.stringify|String(\.format)?|str|repr|len|fmt\.Sprintf?)\(/;
const SECRET = /secret|passw|token|credential|key\b|authoriz|cookie|\benv/i;

/** A statement that logs, and whose arguments neither do anything nor look secret. */
export function isPlainLogging(statement: Node): boolean {
  const [call] = statement.parts;
  if (statement.type !== "expression_statement" || !call || !isLogger(call) || statement.parent?.role === "if")
    return false;
  const hasEffect = (node: Node): boolean =>
    node.role === "call"
      ? !FORMATS.test(node.brief)
      : /assign|update|await|yield|^(new|named)_|^delete$|^<-$/.test(node.type);
  return !SECRET.test(call.text) && !descendantsOf(call).slice(1).some(hasEffect);
}
