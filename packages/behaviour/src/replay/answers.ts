import { groupBy } from "@veto/syntax";
import type { Tagged, Value } from "../guest/protocol.ts";
import { isTagged, mapValue, partsOf } from "../values/value.ts";

interface Answer {
  /** The id of the stand-in that gave it. */
  answer: string;
  key: string;
  value: Value;
}

/** An answer may hold stand-ins too. Each method of a stream answers with the stream, so a level can be 1,000 times the last. */
const DEPTHS = [2, 1];
const MAX_PARTS = 2000;

/** What the functions that the tests passed in have returned. */
export class Answers {
  readonly #byId: Map<string, Answer[]>;
  readonly #sizes = new Map<string, number>();

  constructor(answers: Answer[]) {
    this.#byId = groupBy(answers, ({ answer }) => [answer]);
  }

  /** A call's arguments with the answers of their stand-ins, as many levels deep as stay small. */
  fillIn(args: Value[]): Value[] {
    const depth = DEPTHS.find((levels) => this.#sizeOf(args, levels) <= MAX_PARTS) ?? 0;
    return args.map((arg) => this.#withAnswers(arg, depth));
  }

  /** How many parts the answers would add to these values. */
  #sizeOf(values: Value[], depth: number): number {
    let total = 0;
    for (const id of depth > 0 ? values.flatMap(partsOf).flatMap((part) => standInOf(part)?.id ?? []) : []) {
      const key = `${depth} ${id}`;
      if (!this.#sizes.has(key)) {
        const answers = (this.#byId.get(id) ?? []).map(({ value }) => value);
        this.#sizes.set(key, answers.flatMap(partsOf).length + this.#sizeOf(answers, depth - 1));
      }
      total += this.#sizes.get(key) ?? 0;
    }
    return total;
  }

  #withAnswers(value: Value, depth: number): Value {
    return mapValue(value, (part): Tagged => {
      const standIn = standInOf(part);
      if (!standIn) return part;
      const answers = depth > 0 ? (this.#byId.get(standIn.id) ?? []) : [];
      const items = answers.map((it) => mapValue(this.#withAnswers(it.value, depth - 1), withoutUnknown));
      return { kind: "function", text: `0${standIn.rest}`, keys: answers.map(({ key }) => key), items };
    });
  }
}

function standInOf(part: Value): { id: string; rest: string } | undefined {
  const [, id, rest = ""] = (isTagged(part) && part.kind === "function" && /^(\d+)(.*)$/.exec(part.text ?? "")) || [];
  return id === undefined ? undefined : { id, rest };
}

/** An answer comes after its call, so what the program had made by then may not exist when the call is replayed. */
const withoutUnknown = (part: Tagged): Tagged => (/^(unknown|made)$/.test(part.kind) ? { kind: "object" } : part);
