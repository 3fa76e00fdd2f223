import { isFunction, type Node } from "@veto/syntax";
import type { Scenario, Step, Tagged, Value } from "../guest/protocol.ts";
import { methodsOf } from "../program/module.ts";
import type { Program } from "../program/program.ts";
import { originOf, withoutSteps } from "../values/value.ts";
import type { Dice } from "./dice.ts";
import { type Hints, hintsFor } from "./hints.ts";
import { type Parameter, parametersOf } from "./parameters.ts";
import { type Blind, Types } from "./shapes.ts";
import { parameterAt, replaced, type Signatures, slotsIn, withoutLastArgument } from "./slots.ts";
import { ValueVariations } from "./vary-value.ts";

const MAX_STEPS = 40;
const MAX_AIMED_SLOTS = 30;

/** Makes scenarios that are like the tests' own. */
export class Variations {
  readonly #hints: Hints;
  readonly #values: ValueVariations;
  readonly #types: Types;
  readonly #parameters = new Map<string, Parameter[]>();

  constructor(
    private readonly program: Program,
    private readonly dice: Dice,
  ) {
    this.#hints = hintsFor(program, dice);
    this.#values = new ValueVariations(dice, this.#hints, program.project.dialect);
    // Callers were written against the old types.
    this.#types = new Types([
      ...program.changedModules("base"),
      ...program.others.values(),
      ...program.changedModules("head"),
    ]);
  }

  readonly signatures: Signatures = (scenario, step) => {
    const { text = "", keys = [] } = originOf(scenario, step);
    const isDirect = step.target.kind === "export" || step.member !== undefined;
    const key = JSON.stringify([text, keys, step.member, isDirect]);
    const known = this.#parameters.get(key);
    if (known) return known;
    const callable = isDirect ? this.#callable(text, keys, step.member) : undefined;
    const parameters = callable ? parametersOf(callable, this.#types) : [];
    this.#parameters.set(key, parameters);
    return parameters;
  };

  #callable(path: string, keys: Value[], member: string | undefined): Node | undefined {
    for (const side of ["base", "head"] as const) {
      const { node } = this.program.module(side, path)?.exports.find((it) => it.keys.join() === keys.join()) ?? {};
      const callable =
        node && (member === undefined && isFunction(node) ? node : methodsOf(node).get(member ?? "constructor"));
      if (callable) return callable;
    }
    return this.#hints.methods.get(member ?? "");
  }

  learn(scenario: Scenario): void {
    for (const slot of slotsIn(scenario, this.signatures)) this.#values.learn(slot);
  }

  /** A call of an export that no test calls, by its types or by how it uses its parameters. */
  invent(target: Tagged, how: "call" | "new", blind: Blind): Scenario | undefined {
    this.#values.blind = blind;
    const step = this.#withArguments([], { how, target, args: [] });
    return step && (how === "new" ? (this.#withMethodCall([step]) ?? [step]) : [step]);
  }

  /** Whether declared types say all that a call of it needs. */
  isTyped(target: Tagged, how: "call" | "new"): boolean {
    return this.signatures([], { how, target, args: [] }).every(
      ({ shape, isOptional }) => isOptional || shape.is !== "any",
    );
  }

  #withArguments(scenario: Scenario, step: Step): Step | undefined {
    const args: Value[] = [];
    for (const { guess, name, isOptional } of this.signatures(scenario, step)) {
      const value = isOptional && this.dice.oneIn(2) ? undefined : this.#values.sample(guess, name);
      if (value === undefined) return isOptional ? { ...step, args } : undefined;
      args.push(value);
    }
    return { ...step, args };
  }

  vary(scenario: Scenario, blind: Blind = "string"): Scenario {
    this.#values.blind = blind;
    const { dice } = this;
    let varied = scenario;
    for (let left = dice.pick([1, 1, 1, 2, 2, 3]) ?? 1; left > 0; left--) {
      const current = varied;
      const value = (): Scenario | undefined => this.#withOtherValue(current);
      const steps = [() => this.#withOtherSteps(current), () => this.#withMethodCall(current)];
      varied = dice.firstOf([value, value, value, value, () => this.#withOtherArguments(current), ...steps]) ?? current;
    }
    return varied;
  }

  /** Each literal of the changed lines in each place, since chance would miss many a boundary. */
  aim(scenario: Scenario): (() => Scenario)[] {
    const slots = slotsIn(scenario, this.signatures).slice(0, MAX_AIMED_SLOTS);
    return slots.flatMap((slot) =>
      this.#values.aimedAt(slot, slots).map((value) => () => replaced(scenario, slot.path, value)),
    );
  }

  #withOtherValue(scenario: Scenario): Scenario | undefined {
    const slots = slotsIn(scenario, this.signatures);
    const slot = this.dice.pick(slots);
    const value = slot && this.#values.vary(slot, slots);
    return slot && value !== undefined ? replaced(scenario, slot.path, value) : undefined;
  }

  /** One optional argument more, or one fewer. */
  #withOtherArguments(scenario: Scenario): Scenario | undefined {
    const at = this.dice.between(0, scenario.length - 1);
    const step = scenario[at];
    if (!step) return undefined;
    const parameters = this.signatures(scenario, step);
    const given = step.args.map((_, index) => parameterAt(parameters, step, index));
    const left = parameters.filter((parameter) => parameter.isRest || !given.includes(parameter));
    const isPython = this.program.project.dialect === "python";
    const next = isPython ? this.dice.pick(left) : left[0];
    const value = next && this.#values.sample(next.guess, next.name);
    if (!next || value === undefined || this.dice.oneIn(3)) {
      const shorter = withoutLastArgument(step, parameters);
      return shorter && scenario.with(at, shorter);
    }
    if (next.isRest && step.names?.length) return undefined;
    const names = isPython && !next.isRest ? [...(step.names ?? []), next.name] : step.names;
    return scenario.with(at, { ...step, args: [...step.args, value], names });
  }

  #withOtherSteps(scenario: Scenario): Scenario | undefined {
    const at = this.dice.between(1, scenario.length - 1);
    const step = scenario[at];
    if (!step) return undefined;
    return this.dice.oneIn(2) || scenario.length >= MAX_STEPS ? withoutSteps(scenario, [at]) : [...scenario, step];
  }

  /** One more call at the end, of a method that the change affects. */
  #withMethodCall(scenario: Scenario): Scenario | undefined {
    const { dice } = this;
    const member = dice.pick([...this.#hints.methods.keys()]);
    const earlier = dice.pick(scenario.filter(({ target }) => target.kind === "made"));
    const target: Tagged = earlier?.target ?? { kind: "made", text: String(scenario.length - 1) };
    if (member === undefined || scenario.length >= MAX_STEPS) return undefined;
    const bare: Step = { how: "call", target, member, args: [] };
    const parameters = this.signatures(scenario, bare);
    const isUntyped = parameters.every(({ shape }) => shape.is === "any");
    // With no types to go by, what suits one method of an object most likely suits another.
    const isSuited =
      parameters.length === earlier?.args.length || parameters.at(-1)?.isRest || !this.#hints.methods.get(member);
    if (earlier && isUntyped && isSuited && !dice.oneIn(3)) return [...scenario, { ...earlier, member }];
    const step = this.#withArguments(scenario, bare);
    return step && [...scenario, step];
  }
}
