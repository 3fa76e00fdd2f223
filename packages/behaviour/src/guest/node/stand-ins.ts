import type { Call, Tagged, Value } from "../protocol.ts";
import { keyOfArguments } from "./describe.ts";

const READS =
  /^(get|is|has|can|should|to|as|find|count|size|length|keys|values|entries|now|includes|format|compare|equals|valueOf)(?![a-z])/;
const LOGS = /(^|\.)_*(log|logger|console)\.\w+$|(^|\.)(debug|trace|info|warn|log)$/i;
const MAX_CALLS = 200;

export class Unbuildable extends Error {}

export interface Stage {
  /** What a `made` or an `export` stands for. */
  resolve(value: Tagged): unknown;
  observe(value: unknown): Value;
}

/** Builds the arguments of one scenario, and notes the calls that its stand-ins get. */
export class StandIns {
  calls: Call[] = [];
  isInUse = false;
  /** The stand-ins, which are never described as results. */
  readonly built = new WeakSet<object>();
  readonly #pending: (() => void)[] = [];

  constructor(private readonly stage: Stage) {}

  /** Lets the oldest open call of a stand-in answer, if there is one. */
  answerNext(): boolean {
    const answer = this.#pending.shift();
    answer?.();
    return answer !== undefined;
  }

  build(value: Value | undefined, name = ""): unknown {
    if (value === null || typeof value !== "object") return value;
    const { kind, text = "", keys = [], items = [] } = value;
    const parts = (): unknown[] => items.map((item) => this.build(item, name));
    switch (kind) {
      case "undefined":
        return undefined;
      case "float":
        return Number(text);
      case "bigint":
        return BigInt(text);
      case "date":
        return new Date(Number(text));
      case "regexp":
        return new RegExp(text.slice(1, text.lastIndexOf("/")), text.slice(text.lastIndexOf("/") + 1));
      case "bytes":
        return Buffer.from(text, "latin1");
      case "url":
        return new URL(text);
      case "params":
        return new URLSearchParams(text);
      case "error":
        return Object.assign(new Error(String(items[0] ?? "")), typeof items[1] === "number" && { status: items[1] });
      case "list":
        return parts();
      case "set":
        return new Set(parts());
      case "dict":
        return new Map(parts().map((part, index) => [this.build(keys[index]), part]));
      case "object":
      case "stub":
        return this.#buildObject(value, name);
      case "function":
        return this.#buildFunction(value, name);
      case "made":
      case "export":
        return this.stage.resolve(value);
      default:
        throw new Unbuildable();
    }
  }

  #buildObject({ keys = [], items = [] }: Tagged, name: string): object {
    // Unlike an assignment, this makes `__proto__` a field, as JSON.parse does.
    return Object.fromEntries(keys.map((key, at) => [key, this.build(items[at], name ? `${name}.${key}` : `${key}`)]));
  }

  #buildFunction({ text = "", keys = [], items = [] }: Tagged, name: string): () => unknown {
    const asked = new Map<string, number>();
    const standIn = (...args: unknown[]): unknown => {
      // The answer depends on the arguments alone, so that the order of independent calls does not matter.
      const key = keyOfArguments(args);
      const matching = items.filter((_, index) => keys[index] === key);
      const turn = Math.min(asked.get(key) ?? 0, matching.length - 1);
      asked.set(key, turn + 1);
      const unasked: Value = text.endsWith("async") ? { kind: "promise" } : { kind: "undefined" };
      const chosen =
        items.length === 0 ? unasked : matching.length > 0 ? matching[turn] : items[hash(key) % items.length];
      const answer = typeof chosen === "object" ? chosen : undefined;
      const givesValue = answer?.kind !== "promise" && answer?.kind !== "undefined";
      const call: Call = { name: name || "callback", args: args.map((arg) => this.stage.observe(arg)) };
      if (givesValue && (name === "" || READS.test(name.split(".").at(-1) ?? ""))) call.isQuery = true;
      if (items.length === 0) call.isGuess = true;
      if (LOGS.test(name)) return undefined;
      if (this.calls.length < MAX_CALLS) this.calls.push(call);
      const callback = args.at(-1);
      if (!givesValue && answer?.kind !== "promise" && typeof callback === "function") call.isGuess = true;
      return answer?.kind === "promise" ? this.#answerLater(answer, call) : this.#answer(chosen, name);
    };
    this.built.add(standIn);
    this.isInUse = true;
    return standIn;
  }

  #answer(answer: Value | undefined, name: string): unknown {
    if (typeof answer !== "object" || answer?.kind !== "failure") return this.build(answer, `${name}()`);
    throw answer.items ? this.build(answer.items[0], `${name}()`) : new Error(`${name || "the callback"} failed`);
  }

  #answerLater({ items = [] }: Tagged, call: Call): Promise<unknown> {
    call.isPending = true;
    return new Promise<void>((go) => this.#pending.push(go)).then(() => {
      delete call.isPending;
      return this.#answer(items[0], call.name);
    });
  }
}

const hash = (text: string): number => [...text].reduce((sum, char) => (sum * 31 + char.charCodeAt(0)) >>> 0, 0);
