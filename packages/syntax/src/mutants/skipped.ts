import type { Node } from "../tree.ts";
import { type Arm, armsAt, isDefault } from "./arms.ts";
import type { Outline } from "./outline.ts";

/** Entry points, code for other platforms and code that does not parse, with all that is in them. */
export function exemptNodes({ downward, table, names, owners }: Outline): Map<Node | undefined, "entry" | "platform"> {
  const exempt = new Map<Node | undefined, "entry" | "platform">();
  for (const node of downward) {
    const subject = /switch|^match_/.test(node.type) ? node.parts[0] : undefined;
    const condition = subject ?? armsAt(node).find(({ kind }) => kind === "if" || kind === "catch")?.tests[0];
    const isGuarded = condition !== undefined && table.platform.test(condition.brief);
    const inherited = exempt.get(node.parent);
    if (inherited) exempt.set(node, inherited);
    else if (names.get(node) === "main" && !owners.has(node)) exempt.set(node, "entry");
    else if (isGuarded) exempt.set(node, /main\b|__name__|\.parent|\.url/.test(condition.brief) ? "entry" : "platform");
    else if (node.type === "ERROR" || table.exempts(node)) exempt.set(node, "platform");
  }
  return exempt;
}

const CACHE = /cache|memo(?!ry)/i;
const IDENTITY = /^\(?(this|self|\w+) (===?|is) \w+\)? return true;?$/i;
const NOTHING_TO_DO =
  /^\(?(?:!([\w.]+)\.(?:length|size)|([\w.]+)\.(?:length|size) ===? 0|len\(([\w.]+)\) == 0|([\w.]+)\.is_?[eE]mpty\(\))\)? return(?: (?:\1\2\3\4|\[\]|""|''|nil))?;?$/;
const PASSED_ERROR = /^(\w*[eE]rr) != nil return\b.*\b\1\b/;
const UNREACHABLE =
  /^(return )?(unreachable|assert_?never)\b|^(throw|raise|panic)\b.*(unreachable|AssertionError|(never|not|can't|cannot) happen)/i;
const FAILURE = /^(throw|raise|panic)\b/;

const PASSES_ERROR =
  /^(return )?((next|done|cb|callback|(Promise\.)?reject)\((new \w*Error\b.*|e|ex|\w*[eE]rr(or)?)\)|Err\(.*);?$|^return (.*, )?(\w*[eE]rr|Err[A-Z]\w*|(fmt\.Errorf|errors\.\w+)\(.*)$/;

/** Whether the statements do nothing but throw, or pass an error on. */
export function onlyFails([first, second, third]: Node[]): boolean {
  if (!first || third || (second && !/^return;?$/.test(second.brief))) return false;
  return FAILURE.test(first.brief) || UNREACHABLE.test(first.brief) || PASSES_ERROR.test(first.brief);
}

/** Whether honest tests would miss the arm's removal, since it saves time or handles what a test cannot cause. */
export function isIncidental(arm: Arm, statements: Node[]): boolean {
  if (arm.kind === "catch") return onlyFails(statements);
  const [first, second] = statements;
  if (!first || second) return false;
  if (UNREACHABLE.test(first.brief) || (isDefault(arm) && FAILURE.test(first.brief))) return true;
  if (arm.kind !== "if") return false;
  const condition = arm.tests[0]?.brief ?? "";
  if (CACHE.test(condition) && (arm.ternary || first.brief.startsWith("return")) && CACHE.test(first.brief))
    return true;
  const whole = `${condition} ${first.brief}`;
  const isIdentity = IDENTITY.test(whole) && /\b(this|self)\b/.test(condition);
  return isIdentity || NOTHING_TO_DO.test(whole) || PASSED_ERROR.test(whole);
}
