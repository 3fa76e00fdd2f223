import { posix } from "node:path";
import {
  type Call,
  type Result,
  type Scenario,
  SETS_PROTOTYPE,
  type Step,
  type Tagged,
  type Value,
} from "../guest/protocol.ts";
import { type Dialect, isTagged, partsOf, stepsUsedBy } from "./value.ts";

const MAX = { chars: 400, items: 12, text: 100 };
const PYTHON = new Map<Value, string>([
  [null, "None"],
  [true, "True"],
  [false, "False"],
]);

export const shortened = (text: string): string =>
  text.length > MAX.chars ? `${text.slice(0, MAX.chars - 1)}…` : text;

/** Writes values and calls as the language does. */
export class Printer {
  constructor(
    private readonly dialect: Dialect,
    private readonly scenario: Scenario,
  ) {}

  calls(): string {
    const used = new Set(this.scenario.flatMap(stepsUsedBy));
    const lines = this.scenario.map(
      (step, index) => `${used.has(index) ? `${this.#variable(index)} = ` : ""}${this.#step(step)}`,
    );
    const text = lines.join("; ");
    // The last call is the one that differs.
    return text.length > MAX.chars && lines.length > 1 ? `…; ${shortened(lines.at(-1) ?? "")}` : shortened(text);
  }

  result({ ending, value }: Result, step: Step | undefined): string {
    if (ending === "absent") return "does not exist";
    if (ending === "hangs") return "does not return";
    if (ending === "acts" && isTagged(value)) return `calls ${value.text}(${this.#list(value.items)})`;
    if (ending === "returns") return `${step?.how === "get" ? "is" : "returns"} ${this.value(value)}`;
    return `${this.dialect === "python" ? "raises" : "throws"} ${this.value(value)}`;
  }

  call({ name, args, isPending }: Call): string {
    if (name === SETS_PROTOTYPE) return `sets ${args[0]}`;
    return `calls ${name}(${this.#list(args)})${isPending ? " without waiting for it" : ""}`;
  }

  value(value: Value | undefined): string {
    if (value === undefined) return "nothing";
    if (!isTagged(value)) return (this.dialect === "python" && PYTHON.get(value)) || quoted(value);
    const { kind, text = "", items = [] } = value;
    const isPython = this.dialect === "python";
    switch (kind) {
      case "list":
        return `[${this.#list(items)}]`;
      case "tuple":
        return `(${this.#list(items)}${items.length === 1 ? "," : ""})`;
      case "set":
        return `${isPython ? "set" : "new Set"}([${this.#list(items)}])`;
      case "object":
        if (text === "part") return `{${[this.#entries(value, ": "), "…"].filter(Boolean).join(", ")}}`;
        return text === "keywords" ? this.#entries(value, "=") : `{${this.#entries(value, ": ")}}`;
      case "dict":
        return `${isPython ? "" : "Map "}{${this.#entries(value, ": ")}}`;
      case "instance":
      case "stub":
        return this.#holder(value);
      case "function":
        return this.#function(value);
      case "error":
        return `${text}(${this.value(items[0])})`;
      case "made":
        return this.#variable(Number(text));
      case "export":
        return nameOfExport(value);
      default:
        return this.#atom(value);
    }
  }

  #atom({ kind, text = "" }: Tagged): string {
    const isPython = this.dialect === "python";
    if (kind === "undefined") return kind;
    if (kind === "bigint") return isPython ? text : `${text}n`;
    if (kind === "decimal") return `Decimal(${quoted(text)})`;
    if (kind === "bytes") return isPython ? `b${quoted(text)}` : `Buffer.from(${quoted(text)})`;
    if (kind === "date") return isPython ? `<${text}>` : `new Date(${quoted(new Date(Number(text)).toJSON())})`;
    if (kind === "url" || kind === "params") return `new URL${kind === "url" ? "" : "SearchParams"}(${quoted(text)})`;
    if (kind === "failure") return "<throws>";
    if (kind === "lock") return `${text}()`;
    if (kind === "code") return text.startsWith("<") ? text : `<function ${text}>`;
    return /^(float|regexp|pickle)$/.test(kind) ? text : "…";
  }

  /** Its data, and those of its methods that fail. */
  #holder({ text = "", keys = [], items = [] }: Tagged): string {
    if (text === "function") return "<function>";
    if (keys.join() === "repr") return String(items[0]);
    const isShown = (item: Value | undefined, key: Value | undefined): boolean =>
      key !== "" &&
      (!isTagged(item) || !/^(function|stub)$/.test(item.kind) || fails(item) || this.dialect !== "python");
    const shown = keys.flatMap((key, index) => (isShown(items[index], key) ? index : []));
    const fields = this.#entries(
      { kind: "object", keys: shown.map((at) => keys[at] ?? ""), items: shown.map((at) => items[at] ?? null) },
      this.dialect === "python" ? "=" : ": ",
    );
    if (this.dialect !== "python") return `${text ? `${text} ` : ""}{${fields}}`;
    return text.startsWith("<") ? text : `${text || "Mock"}(${fields.replace("()=", "")})`;
  }

  #function(value: Tagged): string {
    if (fails(value)) return "<fails>";
    const [answer] = value.items ?? [];
    const given = isTagged(answer) && answer.kind === "promise" ? answer.items?.[0] : answer;
    if (given === undefined || (isTagged(given) && given.kind === "undefined"))
      return value.text && !/^\d/.test(value.text) ? value.text : "<function>";
    return `<returns ${this.value(given)}>`;
  }

  #entries({ kind, keys = [], items = [] }: Tagged, separator: string): string {
    const name = (key: Value): string =>
      kind !== "dict" && /^([A-Za-z_$][\w$]*|\(\))$/.test(String(key)) ? String(key) : this.value(key);
    return some(keys.map((key, index) => `${name(key)}${separator}${this.value(items[index])}`));
  }

  #list(values: Value[] = []): string {
    return some(values.map((value) => this.value(value)));
  }

  #step({ how, target, member, args, names = [] }: Step): string {
    const callee = `${this.value(target)}${member === undefined ? "" : `.${member}`}`;
    if (how === "get") return callee;
    const positional = args.length - names.length;
    const shown = args.map((arg, at) => `${at < positional ? "" : `${names[at - positional]}=`}${this.value(arg)}`);
    return `${how === "new" && this.dialect !== "python" ? "new " : ""}${callee}(${shown.join(", ")})`;
  }

  #variable(index: number): string {
    const used = [...new Set(this.scenario.flatMap(stepsUsedBy))].sort((a, b) => a - b);
    return String.fromCharCode(97 + (Math.max(0, used.indexOf(index)) % 26));
  }
}

export function nameOfExport({ text = "", keys = [] }: Tagged): string {
  const { name, dir } = posix.parse(text);
  const module = /^(index|__init__)$/.test(name) && dir !== "" ? posix.basename(dir) : name;
  return keys.length === 0 || keys[0] === "default" ? [module, ...keys.slice(1)].join(".") : keys.join(".");
}

const fails = (value: Tagged): boolean => partsOf(value).some((part) => isTagged(part) && part.kind === "failure");

/** Characters that do not show are spelled out. */
function quoted(value: Value): string {
  if (typeof value === "string" && value.length > MAX.text) {
    return `${quoted(`${value.slice(0, 20)}…${value.slice(-20)}`)} (${value.length} characters)`;
  }
  const spell = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\u007f-\u00a0\u00ad\u2000-\u200f\u2028-\u202f\u2060-\u206f\ufeff]/g, spell);
}

function some(parts: string[]): string {
  return (parts.length > MAX.items ? [...parts.slice(0, 3), `… ${parts.length - 3} more`] : parts).join(", ");
}
