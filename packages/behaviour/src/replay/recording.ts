import { z } from "zod";
import type { Recorded, Scenario, Step, Value } from "../guest/protocol.ts";
import { isTagged, renumbered, stepSchema, stepsUsedBy, valueSchema, valuesIn } from "../values/value.ts";
import { Answers } from "./answers.ts";

/** Of the calls on one object, and of those on each object that it needs. */
const MAX_STEPS = { own: 24, before: 8 };
const MAX_LINES = 30_000;
const MAX_LINE_CHARS = 200_000;

const recordedSchema: z.ZodType<Recorded> = z.union([
  z.object({ call: z.int(), step: stepSchema, isInner: z.boolean() }),
  z.object({ answer: z.string(), key: z.string(), value: valueSchema }),
  z.object({ module: z.string(), name: z.string(), interpreter: z.string(), searchPath: z.array(z.string()) }),
]);

/** How the tests ran Python. */
export interface Runtime {
  interpreter?: string;
  names: Record<string, string>;
  searchPath: string[];
}

export interface Seed {
  scenario: Scenario;
  /** The program made these calls, and not a test itself. */
  isInner: boolean;
}

/** The code under test may write anything, so a line that is not what it should be counts as none. */
export function parseLine<Line>(schema: z.ZodType<Line>, line: string): Line | undefined {
  try {
    return line.length > MAX_LINE_CHARS ? undefined : schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** The distinct scenarios in the recordings of a run's processes, in an order that does not depend on theirs. */
export function readRecordings(texts: string[]): { seeds: Seed[]; runtime: Runtime } {
  const runtime: Runtime = { names: {}, searchPath: [] };
  const seeds = new Map<string, Seed>();
  for (const text of texts) {
    const lines = text.split("\n", MAX_LINES).flatMap((line) => parseLine(recordedSchema, line) ?? []);
    for (const { module, name, interpreter, searchPath } of lines.filter((line) => "module" in line)) {
      Object.assign(runtime, { interpreter, searchPath: [...new Set([...runtime.searchPath, ...searchPath])] });
      if (name !== "__main__") runtime.names[module] = name;
    }
    for (const seed of new Recording(lines).seeds()) {
      const key = JSON.stringify(seed.scenario);
      if (seeds.get(key)?.isInner !== false) seeds.set(key, seed);
    }
  }
  return { seeds: [...seeds].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, seed]) => seed), runtime };
}

class Recording {
  readonly #calls = new Map<number, { step: Step; isInner: boolean }>();
  /** By the call that made an object: the calls on it. */
  readonly #uses = new Map<number, number[]>();

  constructor(lines: Recorded[]) {
    const answers = new Answers(lines.filter((it) => "answer" in it));
    for (const { call, step, isInner } of lines.filter((it) => "call" in it)) {
      const whole = { ...step, args: answers.fillIn(step.args) };
      const isKnown = (used: number): boolean => used < call && this.#calls.has(used);
      if (!stepsUsedBy(whole).every(isKnown) || valuesIn([whole]).some(isUnknown)) continue;
      this.#calls.set(call, { step: whole, isInner });
      if (step.target.kind === "made") append(this.#uses, Number(step.target.text), call);
    }
  }

  /** One for each object with the calls on it, and one for each call that stands alone. */
  *seeds(): Generator<Seed> {
    for (const [call, { step, isInner }] of this.#calls) {
      const uses = this.#uses.get(call) ?? [];
      if (step.target.kind === "made" && uses.length === 0) continue;
      yield { scenario: this.#scenario([call, ...uses.slice(0, MAX_STEPS.own)]), isInner };
    }
  }

  #scenario(own: number[]): Scenario {
    const calls = new Set(own);
    for (const call of calls) {
      const step = this.#calls.get(call)?.step;
      for (const used of step ? stepsUsedBy(step) : []) {
        if (calls.has(used)) continue;
        const earlier = calls.size > 2 * MAX_STEPS.own ? [] : (this.#uses.get(used) ?? []).filter((use) => use < call);
        for (const other of [used, ...earlier.slice(0, MAX_STEPS.before)]) calls.add(other);
      }
    }
    const steps = [...calls]
      .sort((a, b) => a - b)
      .flatMap((call) => {
        const step = this.#calls.get(call)?.step;
        return step ? [[call, step] as const] : [];
      });
    return renumbered(new Map(steps));
  }
}

const isUnknown = (value: Value): boolean => isTagged(value) && value.kind === "unknown";

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
