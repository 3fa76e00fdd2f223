import type { Tagged, Value } from "../guest/protocol.ts";
import { type Dialect, isTagged, kindOf, numberIn, UNDEFINED } from "../values/value.ts";
import type { Dice } from "./dice.ts";
import type { Hints } from "./hints.ts";
import { Scalars } from "./scalars.ts";
import { ANY, type Blind, type Shape } from "./shapes.ts";
import { type Slot, withoutItem } from "./slots.ts";

const MAX_LIST = 200;
const MAX_TEXT = 12_000;
const DAY_MS = 86_400_000;

/** Makes values, and varies them within their declared types. With no type, a value keeps the kind that a test gave it. */
export class ValueVariations {
  blind: Blind = "string";
  readonly #scalars: Scalars;
  /** By label: what the tests passed there. */
  readonly #seen = new Map<string, Value[]>();

  constructor(
    private readonly dice: Dice,
    private readonly hints: Hints,
    private readonly dialect: Dialect,
  ) {
    this.#scalars = new Scalars(dice, hints);
  }

  learn({ label, value }: Slot): void {
    const known = this.#seen.get(label) ?? [];
    this.#seen.set(label, known);
    if (known.length < 500 && !JSON.stringify(value).includes('"kind":"made"')) known.push(value);
  }

  /** Undefined if Veto cannot make a value of that shape. */
  sample(shape: Shape, label: string): Value | undefined {
    const { dice } = this;
    const seen = dice.pick(this.#seen.get(label) ?? []);
    if (shape.is === "any" || shape.is === "opaque") return seen;
    if (shape.is === "blind") return seen ?? this.sample({ is: this.blind }, label);
    if (shape.is === "literal") return shape.value;
    if (shape.is === "union") return this.sample(dice.pick(shape.options) ?? ANY, label);
    if (shape.is === "boolean") return dice.oneIn(2);
    if (shape.is === "string") return typeof seen === "string" && dice.oneIn(2) ? seen : this.#scalars.word();
    if (shape.is === "number") return this.#scalars.number(dice.between(1, 20), []);
    if (shape.is === "float") return this.#float(this.#scalars.number(1.5, []));
    if (shape.is === "function") return seen ?? { kind: "function", text: "0" };
    if (shape.is === "list") {
      const items = Array.from({ length: dice.between(0, 3) }, () => this.sample(shape.item, `${label}[]`));
      return { kind: "list", items: items.filter((item) => item !== undefined) };
    }
    return shape.is === "record" ? this.#sampleRecord(shape) : undefined;
  }

  #sampleRecord({ fields, rest, isObject }: Shape & { is: "record" }): Value | undefined {
    const record = { keys: [] as Value[], items: [] as Value[] };
    const extra =
      rest && this.dice.oneIn(2) ? [[this.#scalars.word(), { shape: rest, isOptional: true }] as const] : [];
    for (const [key, { shape, isOptional }] of [...fields, ...extra]) {
      const item = isOptional && this.dice.oneIn(2) ? undefined : this.sample(shape, key);
      if (item === undefined && !isOptional) return undefined;
      if (item === undefined) continue;
      record.keys.push(key);
      record.items.push(item);
    }
    if (this.dialect === "javascript") return { kind: "object", ...record };
    return { kind: isObject ? "stub" : "dict", ...record };
  }

  /** `others` are the slots of the same scenario. */
  vary(slot: Slot, others: Slot[]): Value | undefined {
    const { dice } = this;
    const { value, declared, shape, label } = slot;
    if (declared.is === "union" && (shape.is === "literal" || dice.oneIn(4))) return this.sample(declared, label);
    if (shape.is === "literal") return undefined;
    if (dice.oneIn(8)) {
      const seen = dice.pick(this.#seen.get(label) ?? []);
      if (shape.is === "any" || (shape.is === "opaque" && kindOf(seen) === kindOf(value))) return seen;
    }
    if (shape.is === "any" && dice.oneIn(4)) {
      const stray = this.#stray(slot);
      if (stray !== undefined) return stray;
    }
    if (typeof value === "boolean") return !value;
    if (typeof value === "string") return this.#varyText(slot, value, others);
    const number = numberIn(value);
    if (number !== undefined && Number.isFinite(number)) {
      const beside = others.flatMap((other) => (other === slot ? [] : (numberIn(other.value) ?? [])));
      const varied = this.#scalars.number(number, beside.filter(Number.isFinite));
      return typeof value === "number" ? varied : this.#float(varied);
    }
    if (!isTagged(value) || value.kind === "undefined")
      return shape.is === "any" ? undefined : this.sample(declared, label);
    return this.#varyTagged(slot, value);
  }

  /** The values that put a literal of the changed lines in this place, or make it of this number and another. */
  aimedAt(slot: Slot, others: Slot[]): Value[] {
    const { value, shape } = slot;
    const { strings, numbers } = this.hints.hot;
    if (typeof value === "string" && (shape.is === "any" || shape.is === "string")) {
      const words = [...new Set(value.match(/\w+/g))].slice(0, 3);
      const placed = strings.flatMap((word) => [
        word,
        word + value,
        value + word,
        ...words.map((it) => value.replace(it, () => word)),
      ]);
      const lengths = numbers.filter(
        (length) => Number.isInteger(length) && length > value.length && length <= MAX_TEXT,
      );
      return [
        "",
        ...placed,
        ...lengths.flatMap((length) => [...stretched(value, length), ...stretched(value, length + 1)]),
      ];
    }
    if (
      isTagged(value) &&
      (value.kind === "object" || value.kind === "dict") &&
      (shape.is === "any" || (shape.is === "record" && shape.rest?.is === "any"))
    ) {
      const { keys = [], items = [] } = value;
      const names = strings.filter((name) => /^\w+$/.test(name) && !keys.includes(name));
      // A name that the code singles out as a key, and never reads as a field, may hold anything.
      return names
        .filter((name) => !this.hints.fields.has(name))
        .map((name) => ({ ...value, keys: [...keys, name], items: [...items, value] }));
    }
    const number = numberIn(value);
    if (number === undefined || shape.is === "literal") return [];
    const beside = others.flatMap((other) => (other !== slot && numberIn(other.value)) || []).slice(0, 4);
    const solving = (goal: number): number[] => beside.flatMap((other) => [goal / other, goal - other, goal + other]);
    const aims = [0, ...beside, ...numbers.flatMap((goal) => [goal, goal - 1, goal + 1, ...solving(goal)])];
    const isFair = (aim: number): boolean =>
      (aim >= 0 || this.hints.provides.negative) &&
      (Number.isInteger(aim) || !Number.isInteger(number)) &&
      Math.abs(aim) < 1e10;
    return [...new Set(aims.filter(isFair))].map((aim) => (typeof value === "number" ? aim : this.#float(aim)));
  }

  #float(number: number): Value {
    return this.dialect === "python"
      ? { kind: "float", text: Number.isInteger(number) ? `${number}.0` : String(number) }
      : number;
  }

  #stray({ value, label }: Slot): Value | undefined {
    const { missing, otherType, fraction } = this.hints.provides;
    const isPython = this.dialect === "python";
    const list: Value = { kind: "list", items: [value] };
    const strays: Value[] = [
      ...(missing.has(label) ? [null, isPython ? null : UNDEFINED] : []),
      ...(otherType.has(label)
        ? [typeof value === "string" ? 1 : "1", list, { kind: isPython ? "dict" : "object" } as const]
        : []),
      ...(fraction && typeof value === "number" ? [this.#float(value + 0.5)] : []),
    ];
    return /^(function|stub|promise|made|export|code|lock)$/.test(kindOf(value)) ? undefined : this.dice.pick(strays);
  }

  #varyText({ shape, label }: Slot, text: string, others: Slot[]): Value | undefined {
    const seen = (this.#seen.get(label) ?? []).filter((other) => typeof other === "string");
    // It may be a member of a union that Veto cannot see.
    if (shape.is === "opaque") return this.dice.pick(seen);
    const beside = this.dice.oneIn(5) ? this.dice.pick(others)?.value : undefined;
    if (typeof beside !== "string") return this.#scalars.text(text, seen);
    return this.dice.oneIn(3) ? beside : this.#scalars.text(beside, seen);
  }

  #varyTagged(slot: Slot, value: Tagged): Value | undefined {
    const { dice } = this;
    const { kind, text = "", keys = [], items = [] } = value;
    if (kind === "list" || kind === "set") return this.#varyList(slot, value);
    if (kind === "object" || kind === "dict") return this.#varyRecord(slot, value);
    if (kind === "bytes") return { kind, text: this.#scalars.text(text, []).replace(/[^\0-\xff]/g, "?") };
    if (kind === "decimal")
      return { kind, text: this.#scalars.number(Number(text) + 0.005, []).toFixed(dice.between(0, 3)) };
    if (kind === "date") return this.#varyDate(text);
    if (kind === "stub" && this.dialect === "python") return this.#failMember(value);
    // A bare callback is most often a pure function, which nobody expects to fail.
    if (kind !== "function" || (slot.path.length === 2 && !isAsync(value))) return undefined;
    const failure: Value = isAsync(value) ? { kind: "promise", items: [this.#failure()] } : this.#failure();
    if (text === "method" || items.length < 2 || dice.oneIn(2))
      return { ...value, keys: text === "method" ? keys : [], items: [failure] };
    return { ...value, items: items.with(dice.between(0, items.length - 1), failure) };
  }

  /** Python catches errors by their class. */
  #failure(): Tagged {
    const name = this.dialect === "python" && this.dice.oneIn(2) ? this.dice.pick(this.hints.errors) : undefined;
    const error: Tagged = { kind: "error", text: name, keys: [name ?? "", "Exception"], items: ["it failed"] };
    return { kind: "failure", ...(name && { items: [error] }) };
  }

  /** A mock has every method, so the code says which ones there are to fail. */
  #failMember({ keys = [], items = [], ...stub }: Tagged): Value | undefined {
    const name = this.dice.pick([...keys, ...this.hints.called]);
    const index = keys.indexOf(name ?? "");
    const failing: Tagged = { kind: "function", items: [this.#failure()] };
    if (name === undefined || (index >= 0 && (kindOf(items[index]) !== "stub" || isAsync(items[index]))))
      return undefined;
    return index < 0
      ? { ...stub, keys: [...keys, name], items: [...items, failing] }
      : { ...stub, keys, items: items.with(index, failing) };
  }

  #varyDate(text: string): Value | undefined {
    const isPython = this.dialect === "python";
    const time = isPython ? Date.parse(text.includes("T") ? `${text}Z` : text) : Number(text);
    const unit = this.dice.pick([DAY_MS, DAY_MS, 3_600_000, 60_000, 1000]) ?? DAY_MS;
    const moved = new Date(time + (this.#scalars.number(30, []) % 10_000) * unit * (this.dice.oneIn(2) ? 1 : -1));
    if (Number.isNaN(moved.getTime())) return undefined;
    return {
      kind: "date",
      text: isPython ? moved.toISOString().slice(0, text.includes("T") ? 19 : 10) : String(moved.getTime()),
    };
  }

  #varyList({ shape, label }: Slot, list: Tagged): Value | undefined {
    const { dice } = this;
    const { items = [] } = list;
    const some = (): Value | undefined =>
      (dice.oneIn(2) ? dice.pick(items) : undefined) ??
      this.sample(shape.is === "list" ? shape.item : ANY, `${label}[]`);
    const filled = (length: number): Value[] | undefined =>
      items.length > 0 && length <= MAX_LIST
        ? Array.from({ length }, (_, index) => items[index % items.length] ?? null)
        : undefined;
    // A list of mixed kinds is a tuple.
    if (shape.is === "opaque" || new Set(items.map(kindOf)).size > 1) return undefined;
    const varied = dice.firstOf<Value[]>([
      () => [],
      () => items.toSpliced(dice.between(0, items.length - 1), 1),
      () => items.toReversed(),
      () =>
        [some()].flatMap((item) =>
          item === undefined ? items : items.toSpliced(dice.between(0, items.length), 0, item),
        ),
      () => filled(this.#scalars.number(items.length, [])),
    ]);
    return varied && { ...list, items: varied };
  }

  #varyRecord({ shape, label }: Slot, record: Tagged): Value | undefined {
    const { dice, hints } = this;
    const { keys = [], items = [] } = record;
    const index = dice.between(0, keys.length - 1);
    const key = keys[index];
    const adding = (name: string | undefined, item: Value | undefined): Value | undefined =>
      name === undefined || item === undefined || keys.includes(name)
        ? undefined
        : { ...record, keys: [...keys, name], items: [...items, item] };
    const addingField = (fields: Iterable<[string, Shape]>): Value | undefined => {
      const [name, field] = dice.pick([...fields].filter(([other]) => !keys.includes(other))) ?? [];
      const seen = shape.is === "any" && dice.oneIn(2) ? this.sample(ANY, name ?? "") : undefined;
      return adding(name, seen ?? (field && this.sample(field, name ?? "")));
    };
    if (shape.is === "record") {
      const field = shape.fields.get(String(key));
      return dice.firstOf([
        () => (key !== undefined && (field ? field.isOptional : shape.rest) ? withoutItem(record, index) : undefined),
        () => addingField([...shape.fields].map(([name, it]) => [name, it.shape])),
        () => shape.rest && adding(this.#scalars.word(), dice.pick(items) ?? this.sample(shape.rest, label)),
      ]);
    }
    if (shape.is !== "any") return undefined;
    const isLackedElsewhere = this.#seen
      .get(label)
      ?.some((other) => isTagged(other) && other.keys && !other.keys.includes(key ?? ""));
    // Its keys are data if the code names none of them.
    const isTable = keys.every((name) => typeof name === "string" && !hints.words.has(name));
    return dice.firstOf([
      () =>
        key !== undefined && (isTable || isLackedElsewhere || hints.provides.missing.has(String(key)))
          ? withoutItem(record, index)
          : undefined,
      () => addingField(hints.fields),
      () => (isTable ? adding(this.#scalars.word(), dice.pick(items) ?? "a") : undefined),
    ]);
  }
}

/** The text at that length, with its first or its last character repeated. */
const stretched = (text: string, length: number): string[] => [
  text.padStart(length, text[0] ?? "a"),
  text.padEnd(length, text.at(-1) ?? "a"),
];

const isAsync = (value: Value | undefined): boolean => /"kind":"promise"| async"/.test(JSON.stringify(value));
