import { z } from "zod";
import { KINDS, type Scenario, type Step, type Tagged, type Value } from "../guest/protocol.ts";

export type Dialect = "javascript" | "python";

const taggedSchema: z.ZodType<Tagged> = z.lazy(() =>
  z.object({
    kind: z.enum(KINDS),
    text: z.string().optional(),
    keys: z.array(valueSchema).optional(),
    items: z.array(valueSchema).optional(),
  }),
);
export const valueSchema: z.ZodType<Value> = z.union([z.string(), z.number(), taggedSchema, z.boolean(), z.null()]);
export const stepSchema: z.ZodType<Step> = z.object({
  how: z.enum(["call", "new"]),
  target: taggedSchema,
  member: z.string().optional(),
  args: z.array(valueSchema),
  names: z.array(z.string()).optional(),
});

export const UNDEFINED: Tagged = { kind: "undefined" };

export const isTagged = (value: Value | undefined): value is Tagged => typeof value === "object" && value !== null;
export const kindOf = (value: Value | undefined): string =>
  isTagged(value) ? value.kind : value === null ? "null" : typeof value;

export function numberIn(value: Value | undefined): number | undefined {
  if (typeof value === "number") return value;
  if (!isTagged(value) || value.kind !== "float") return undefined;
  return Number(value.text?.replace(/inf$/, "Infinity"));
}

/** The value and all that is in it. */
export function partsOf(value: Value): Value[] {
  const parts = [value];
  for (const part of parts) if (isTagged(part)) parts.push(...(part.items ?? []));
  return parts;
}

export const valuesIn = (steps: Step[]): Value[] =>
  steps.flatMap(({ target, args }) => [target, ...args].flatMap(partsOf));

export function mapValue(value: Value, change: (part: Tagged) => Tagged): Value {
  if (!isTagged(value)) return value;
  return change(value.items ? { ...value, items: value.items.map((item) => mapValue(item, change)) } : value);
}

export const field = ({ keys = [], items = [] }: Tagged, key: Value): Value | undefined => items[keys.indexOf(key)];

/** The numbers of the steps whose results this one uses. */
export function stepsUsedBy(step: Step): number[] {
  return valuesIn([step]).flatMap((part) => (isTagged(part) && part.kind === "made" ? Number(part.text) : []));
}

/** These steps, which are keyed by the numbers that they use for each other, as a scenario. */
export function renumbered(steps: Map<number, Step>): Scenario {
  const positions = new Map([...steps.keys()].map((number, index) => [String(number), String(index)]));
  const move = (part: Tagged): Tagged =>
    part.kind === "made" ? { ...part, text: positions.get(part.text ?? "") } : part;
  return [...steps.values()].map((step) => ({
    ...step,
    target: move(step.target),
    args: step.args.map((arg) => mapValue(arg, move)),
  }));
}

/** The scenario without some steps, and without those that need them. */
export function withoutSteps(scenario: Scenario, dropped: number[]): Scenario {
  const kept = new Map<number, Step>();
  for (const [index, step] of scenario.entries()) {
    if (!dropped.includes(index) && stepsUsedBy(step).every((used) => kept.has(used))) kept.set(index, step);
  }
  return renumbered(kept);
}

/** The export from which a step's target comes, by way of any steps that made it. */
export function originOf(scenario: Scenario, { target }: Step): Tagged {
  const maker = target.kind === "made" ? scenario[Number(target.text)] : undefined;
  return maker ? originOf(scenario, maker) : target;
}

/** How much there is to read. */
export function sizeOf(scenario: Scenario): number {
  const weigh = (part: Value): number => {
    if (!isTagged(part)) return 1 + String(part).length;
    if (part.kind === "failure") return 40;
    return part.kind === "float" ? 1 + (part.text?.length ?? 0) : 3 + 2 * (part.keys?.length ?? 0);
  };
  return valuesIn(scenario).reduce<number>((sum, part) => sum + weigh(part), 10 * scenario.length);
}
