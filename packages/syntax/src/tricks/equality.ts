import { isVariable } from "../mutants/shapes.ts";
import { type Node, statementsOf } from "../tree.ts";
import { type KeyedTrick, quoted, type Reading, trickAt } from "./trick.ts";

const REFUSAL = /^(throw|raise|panic|todo|unimplemented|unreachable|pass|\.\.\.|return NotImplemented)/;

/** The result that says "equal", as a whole or as one side of an `or`. */
function agreementOf(name: string): RegExp {
  if (/ne(__)?$/.test(name)) return /^false$/i;
  if (/compare|cmp/i.test(name)) return /^(0|(Some\()?[\w:]*Equal\)?)$/;
  return /^(true|!0|!false|1==+1)$|^true ?(\|\||or\b)|(\|\||\bor) ?true$/i;
}

/** Comparisons that make any assertion on their object hold. */
export function blindEqualities({ outline, nodes, spell, signs }: Reading): KeyedTrick[] {
  const { names, owners, inert } = outline;
  const candidates = nodes.filter((node) => signs.equality.test(names.get(node) ?? "") && node.get("body"));
  const contents = new Map(candidates.map((fn) => [fn, [] as Node[]]));
  for (const node of nodes) if (!inert.has(node)) contents.get(owners.get(node) ?? node)?.push(node);

  return [...contents].flatMap(([fn, inside]) => {
    const [name, body] = [names.get(fn) ?? "", fn.get("body") ?? fn];
    const statements = statementsOf([body]).filter((statement) => !inert.has(statement));
    const last = statements.at(-1);
    if (!last || (statements.length === 1 && REFUSAL.test(last.brief))) return [];

    const returns = inside.filter((node) => node.scope === fn && /^return_(statement|expression)$/.test(node.type));
    const results = returns.map((node) => spell(node.parts[0]));
    if (!/^(return|if|switch|match|try|for|while)|statement$/.test(last.type)) results.push(spell(last));
    const agrees = results.length > 0 && results.every((result) => agreementOf(name).test(result));

    const variables = inside.filter((node) => node !== fn && isVariable(node));
    const operand = variables.findLast((node) => node.start < body.start && outline.bindings.has(node))?.text;
    const isUsed = variables.some((node) => node.start >= body.start && node.text === operand);
    const isUnnamed = /\b_\b/.test(fn.get("parameters")?.brief ?? "");
    const ignores = operand === undefined ? isUnnamed : !isUsed;
    if (!agrees && !ignores) return [];
    const flaw = agrees ? "calls everything equal" : "never looks at its operand";
    return [trickAt("ignores_operand", fn, name, `${quoted(name)} ${flaw}.`)];
  });
}
