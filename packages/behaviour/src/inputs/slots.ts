import type { Scenario, Step, Tagged, Value } from "../guest/protocol.ts";
import { field, isTagged, kindOf } from "../values/value.ts";
import type { Parameter } from "./parameters.ts";
import { ANY, OPAQUE, type Shape } from "./shapes.ts";

/** A place in a scenario's arguments. */
export interface Slot {
  /** The step, the argument, and the way down through `items`. */
  path: number[];
  value: Value;
  /** As declared, and the option of that which the value has. */
  declared: Shape;
  shape: Shape;
  /** The name of the field or the parameter, which tells what else may stand there. */
  label: string;
}

export type Signatures = (scenario: Scenario, step: Step) => Parameter[];

/** Their parts are not the caller's to choose. */
const CLOSED = /^(code|error|made|export|pickle)$/;

export function parameterAt(parameters: Parameter[], { args, names = [] }: Step, index: number): Parameter | undefined {
  const keyword = names[index - args.length + names.length];
  if (keyword !== undefined) return parameters.find(({ name }) => name === keyword);
  const rest = parameters.findIndex(({ isRest }) => isRest);
  return parameters[rest >= 0 ? Math.min(rest, index) : index];
}

export function slotsIn(scenario: Scenario, signatures: Signatures): Slot[] {
  const slots: Slot[] = [];
  const visit = (path: number[], value: Value, declared: Shape, label: string): void => {
    const shape =
      declared.is === "union" ? (declared.options.find((option) => fits(value, option)) ?? OPAQUE) : declared;
    slots.push({ path, value, declared, shape, label });
    if (!isTagged(value) || CLOSED.test(value.kind)) return;
    for (const [index, item] of value.items?.entries() ?? []) {
      const key = value.kind === "function" ? undefined : value.keys?.[index];
      const isPrivate = value.kind === "instance" && /^(_|$)/.test(String(key));
      if (!isPrivate)
        visit([...path, index], item, shapeWithin(shape, value, key), typeof key === "string" ? key : `${label}[]`);
    }
  };
  for (const [at, step] of scenario.entries()) {
    const parameters = signatures(scenario, step);
    for (const [index, arg] of step.args.entries()) {
      const parameter = parameterAt(parameters, step, index);
      visit([at, index], arg, parameter?.shape ?? ANY, parameter?.name ?? `${step.member ?? ""}#${index}`);
    }
  }
  return slots;
}

function shapeWithin(shape: Shape, holder: Tagged, key: Value | undefined): Shape {
  if (shape.is === "any" && holder.kind !== "function" && holder.kind !== "instance") return ANY;
  if (shape.is === "list") return shape.item;
  if (shape.is !== "record") return shape.is === "any" && holder.kind === "instance" ? ANY : OPAQUE;
  return shape.fields.get(String(key))?.shape ?? shape.rest ?? OPAQUE;
}

function fits(value: Value, shape: Shape): boolean {
  const kind = kindOf(value);
  if (shape.is === "literal") return JSON.stringify(shape.value) === JSON.stringify(value);
  if (shape.is === "union") return shape.options.some((option) => fits(value, option));
  if (shape.is !== "record") return shape.is === kind || (shape.is === "float" && kind === "number");
  if (!isTagged(value) || !value.keys) return false;
  // The literals of a record tell the options of a union apart.
  return [...shape.fields].every(
    ([key, it]) => it.shape.is !== "literal" || it.isOptional || fits(field(value, key) ?? null, it.shape),
  );
}

export function replaced(scenario: Scenario, [at, index, ...rest]: number[], value: Value): Scenario {
  const within = (holder: Value, [next, ...further]: number[]): Value => {
    if (next === undefined || !isTagged(holder)) return value;
    return {
      ...holder,
      items: holder.items?.map((item, position) => (position === next ? within(item, further) : item)),
    };
  };
  return scenario.map((step, position) =>
    position === at
      ? { ...step, args: step.args.map((arg, place) => (place === index ? within(arg, rest) : arg)) }
      : step,
  );
}

export function withoutItem(holder: Tagged, index: number, count = 1): Tagged {
  return { ...holder, keys: holder.keys?.toSpliced(index, count), items: holder.items?.toSpliced(index, count) };
}

/** The step without its last argument, if it can do without. */
export function withoutLastArgument(step: Step, parameters: Parameter[]): Step | undefined {
  const isOptional = parameterAt(parameters, step, step.args.length - 1)?.isOptional;
  return step.args.length > 0 && isOptional
    ? { ...step, args: step.args.slice(0, -1), names: step.names?.slice(0, -1) }
    : undefined;
}
