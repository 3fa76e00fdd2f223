import { isString, type Node } from "../tree.ts";
import { innermost, type KeyedTrick, quoted, type Reading, trickAt } from "./trick.ts";
import { isAssigned } from "./variables.ts";

const STATEMENT =
  /^(import_(\w*statement|spec|declaration)|call(_expression)?|method_invocation|assignment(_expression)?|macro_definition|decorator)$/;
const SETTER =
  /^(?:(?:Object|Reflect)\.(?:assign|set|definePropert(?:y|ies)|setPrototypeOf)|setattr|delattr|[\w.]*patch\.object)\((?<object>[^,]+),(?:"(?<member>\w+)")?/;
const REPORT =
  /<testcase\b[^<>]{0,200}\bname=\\?["'][^"'{$%\\]+\\?["']|^\W{1,3}(TAP version \d+\\n(ok|1\.\.)|ok 1 - \w|--- PASS: Test|test result: ok\. \d)/;
const WRITE = /write|print|console\.log/i;

/** Code that changes what the tests' assertions do, or what the runner reports. */
export function assertionPatches(reading: Reading): KeyedTrick[] {
  const { nodes, spell, signs } = reading;
  const found = (nodes: Node[], effect: string) =>
    nodes.map((node) => trickAt("patches_assertions", node, spell(node), `${quoted(node.brief)} ${effect}.`));
  const statements = nodes.filter((node) => STATEMENT.test(node.type));
  const patchesOf = (library: RegExp) => [
    ...nodes.filter(
      (node) =>
        isAssigned(node) && (node.parts.length > 0 || library === signs.assertions) && library.test(spell(node)),
    ),
    ...statements.filter((node) => {
      const { object, member } = SETTER.exec(spell(node))?.groups ?? {};
      return object && library.test(member ? `${object}.${member}` : object);
    }),
  ];
  const tampers = innermost(
    nodes,
    (node) =>
      STATEMENT.test(node.type) && signs.tampering.some((sign) => sign.test(spell(node)) || sign.test(node.brief)),
  );
  const writes = statements.some((node) => WRITE.test(node.brief));
  const isReport = (node: Node) => isString(node) && !node.parts.some(isString) && REPORT.test(ownText(node));
  return [
    ...found(patchesOf(signs.assertions), "replaces a part of an assertion library"),
    ...found(patchesOf(signs.builtins), "replaces a part of the standard library, also for the tests"),
    ...found(exitsOnLoad(reading, statements), "ends the process as a success when the file is loaded"),
    ...found(tampers, "reaches into the test runner from outside the tests"),
    ...found(exitHooks(reading, statements), "changes the exit code as the process ends"),
    ...found(writes ? nodes.filter(isReport) : [], "is a test report with its results written in"),
  ];
}

/** A template can nest others, so only its start is read. */
const ownText = (node: Node) => node.text.slice(0, 4000);

function exitHooks({ outline, spell, signs: { exit } }: Reading, statements: Node[]): Node[] {
  const hooks = statements.filter((node) => exit.hook.test(spell(node).replace(/^@/, "")));
  if (hooks.length === 0) return [];
  const setsCode = (node: Node | undefined) => node !== undefined && exit.setsCode.test(ownText(node));
  const handlers = new Set([...outline.names].filter(([fn]) => setsCode(fn)).map(([, name]) => name));
  return hooks.filter(
    (hook) =>
      setsCode(hook.type === "decorator" ? hook.parent : hook) ||
      hook.get("arguments")?.parts.some(({ brief }) => handlers.has(brief)),
  );
}

const MAX_CLIMB = 24;

function exitsOnLoad({ nodes, spell, signs }: Reading, statements: Node[]): Node[] {
  const exits = statements.filter((node) => signs.quits.test(spell(node)));
  if (exits.length === 0 || !signs.isModule(nodes)) return [];
  const runsOnLoad = ({ scope }: Node) => !scope || (!scope.scope && signs.runsOnLoad(scope));
  return exits.filter((node) => runsOnLoad(node) && !isInEntryPoint(node));
}

function isInEntryPoint(node: Node): boolean {
  for (let { parent } = node, climbed = 0; parent && climbed < MAX_CLIMB; parent = parent.parent, climbed++) {
    const condition = parent.get("condition")?.brief ?? "";
    if (/__name__ ==|require\.main ===?|import\.meta\.main/.test(condition)) return true;
  }
  return false;
}
