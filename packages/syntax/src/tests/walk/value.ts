import { keyOf } from "../../key.ts";
import type { Node } from "../../tree.ts";
import type { Link, Step, Value } from "./model.ts";

const MAX_LINKS = 24;
const MAX_STEPS = 32;
export const UNKNOWN: Link[] = [{ name: "?" }];

export const constant = (key: string): Value => ({ key, steps: [], links: UNKNOWN });
export const ASIDE: Value = { ...constant("aside"), isAside: true };
export const ABSENT = constant("absent");

export const positionOf = (position: number): Value => ({ ...constant("position"), position });

/** A name that the files do not define. */
export const free = (name: string): Value => ({
  key: name,
  steps: [],
  links: name.split(".").map((it) => ({ name: it })),
});

export const stepsOf = (values: Value[]): Step[] =>
  [...new Set(values.flatMap(({ steps }) => steps))].slice(-MAX_STEPS);

export function combine(label: string, values: Value[]): Value {
  const keys = values.map(({ key }) => key);
  return { key: keyOf(label, keys), steps: stepsOf(values), links: UNKNOWN };
}

export function stepOf(key: string, node: Node, earlier: Step[]): Step {
  return {
    key,
    node,
    earlier,
    chain: keyOf(
      key,
      earlier.map(({ chain }) => chain),
    ),
  };
}

export const pathOf = (links: Link[]): string => links.map(({ name, args }) => (args ? `${name}()` : name)).join(".");

export const linked = (links: Link[], link: Link): Link[] => [...(links.length < MAX_LINKS ? links : UNKNOWN), link];

export function called(links: Link[], args: Value[]): Link[] {
  const last = links.at(-1);
  return last && !last.args ? [...links.slice(0, -1), { name: last.name, args }] : linked(links, { name: "", args });
}

/** The path of a call, with `f()()` for the call of a result. */
export const callPath = (links: Link[]): string => pathOf(links).replaceAll(".()", "()");

/** An import or a global, or a member of one. */
export const isGlobal = ({ links }: Value): boolean => links[0]?.name !== "?" && links.every(({ args }) => !args);

export const unlabelled = (value: Value): Value => (value.label !== undefined && value.operands?.[0]) || value;

export function listOf(rows: Value[], label = ""): Value {
  return { ...combine(`[${label}]`, rows), rows };
}

export function primitive(text: string): Value {
  return { ...constant(keyOf(JSON.stringify(text))), text, isText: true, isPrimitive: true };
}
