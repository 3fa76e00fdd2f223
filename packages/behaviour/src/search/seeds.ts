import { groupBy } from "@veto/syntax";
import type { Scenario, Tagged } from "../guest/protocol.ts";
import type { Variations } from "../inputs/variations.ts";
import { kindOfNode, type Module } from "../program/module.ts";
import type { Program } from "../program/program.ts";
import { type Runtime, readRecordings, type Seed } from "../replay/recording.ts";
import { originOf } from "../values/value.ts";
import type { Attempt } from "./trial.ts";

const MAX_SEED_STEPS = 2500;
const INVENTED = { changed: 32, caller: 6, all: 1000 };
const VERSION = /^_*(\w+_)?version(_info|_tuple)?_*$/i;

/** The calls that the tests made of the code around the change. */
export function seedsIn(program: Program, recordings: string[]): { seeds: Seed[]; runtime: Runtime } {
  const { seeds, runtime } = readRecordings(recordings);
  return { seeds: spread(seeds.filter((seed) => isFair(program, seed))), runtime };
}

/** A helper may change its terms together with its callers. Then only the callers are compared. */
function isFair(program: Program, { scenario, isInner }: Seed): boolean {
  const origins = scenario.map((step) => originOf(scenario, step));
  const isNear = ({ text = "" }: Tagged): boolean =>
    program.project.callers.includes(text) || program.project.changed.some(({ head }) => head?.path === text);
  if (!origins.some(isNear) && !origins.some(({ text = "" }) => !program.module("head", text))) return false;
  return !isInner || origins.every((origin) => standsAlone(program, origin));
}

function standsAlone(program: Program, { text = "", keys = [] }: Tagged): boolean {
  const name = String(keys[0] ?? "default");
  return !name.startsWith("_") && (program.isPublic(text, name) || !program.isAdapted(name));
}

/** As many as the budget allows, with a turn for each function before any gets its next. */
function spread(seeds: Seed[]): Seed[] {
  const groups = groupBy(seeds, ({ scenario, isInner }) => [
    JSON.stringify([isInner, scenario[0]?.target, scenario.at(-1)?.member]),
  ]);
  const turns = [...groups.values()].flatMap((group) =>
    group.map((seed, turn) => ({ seed, turn: seed.isInner ? 4 * turn : turn })),
  );
  let steps = 0;
  return turns
    .sort((a, b) => a.turn - b.turn)
    .flatMap(({ seed }) => {
      steps += seed.scenario.length;
      return steps <= MAX_SEED_STEPS ? seed : [];
    });
}

/** The affected exports that the base has too, by the change's path. */
function* sharedExports(
  program: Program,
): Generator<{ target: Tagged; kind: "function" | "class" | "value"; isChanged: boolean }> {
  const pairs = [...program.versions.values(), ...program.callers().map((module) => ({ base: module, head: module }))];
  for (const { base, head } of pairs) {
    if (!base || !head) continue;
    const affected = (module: Module): string[] => program.affectedExports(module).map(({ keys }) => keys.join());
    const names = new Set([...affected(base), ...affected(head)]);
    for (const { keys, node } of base.exports) {
      const target: Tagged = { kind: "export", text: head.path, keys };
      const isKept = head.exports.some((other) => other.keys.join() === keys.join());
      if (names.has(keys.join()) && isKept && standsAlone(program, target))
        yield { target, kind: kindOfNode(node), isChanged: base !== head };
    }
  }
}

/** Calls of the changed functions that no test calls. */
export function inventSeeds(program: Program, variations: Variations, recorded: Seed[]): Attempt[] {
  const keyOf = ({ text, keys }: Tagged): string => JSON.stringify([text, keys]);
  const called = new Set(recorded.flatMap(({ scenario }) => scenario.map(({ target }) => keyOf(target))));
  const attempts: Attempt[] = [];
  for (const { target, kind, isChanged } of sharedExports(program)) {
    if (kind === "value" || called.has(keyOf(target))) continue;
    const how = kind === "class" ? "new" : "call";
    for (let count = isChanged ? INVENTED.changed : INVENTED.caller; count > 0; count--) {
      const blind = count % 2 === 0 ? "number" : "string";
      const scenario = variations.invent(target, how, blind);
      if (scenario) attempts.push({ scenario, blind: variations.isTyped(target, how) ? undefined : blind });
    }
  }
  return attempts.slice(0, INVENTED.all);
}

/** What a user sees without a call: the exports of a package, the members of its classes, and constants. */
export function surfaceOf(program: Program): Attempt[] {
  const { entries, dialect } = program.project;
  const listed =
    dialect === "python" ? program.changedModules("base").filter(({ text }) => /^__all__\b/m.test(text)) : [];
  const modules = [...new Set([...entries, ...listed.map(({ path }) => path)])];
  const scenarios = modules.map(
    (text): Scenario => [{ how: "list", target: { kind: "export", text, keys: [] }, args: [] }],
  );
  for (const { target, kind, isChanged } of sharedExports(program)) {
    const name = String(target.keys?.[0] ?? "");
    if (kind === "class" && program.isPublic(target.text ?? "", name))
      scenarios.push([{ how: "list", target, args: [] }]);
    if (kind === "value" && isChanged && !VERSION.test(name)) scenarios.push([{ how: "get", target, args: [] }]);
  }
  return scenarios.map((scenario) => ({ scenario }));
}
