import { Script } from "node:vm";
import {
  type Call,
  type Outcome,
  type Result,
  type Scenario,
  SETS_PROTOTYPE,
  type Step,
  type Tagged,
  type Value,
} from "../protocol.ts";
import { isInstance, isObject, isThenable, tagOf } from "./describe.ts";
import type { Loader } from "./loader.ts";
import { membersOf, observe } from "./observe.ts";
import { cleanPrototypes, keepPrototypes } from "./prototypes.ts";
import { StandIns, Unbuildable } from "./stand-ins.ts";
import type { Surroundings } from "./surroundings.ts";

const CRASH =
  /^Cannot (read|set|destructure|convert|use|create)|is not (a function|iterable|defined|a constructor)|^Invalid (array|string) length|call stack/;
/** Of the event loop. `idle` ones wait for work of Node's own, such as the reading of a file. */
const MAX_TURNS = { settling: 300, afterwards: 30, idle: 20 };
const { setTimeout: realTimeout } = globalThis;
const timed = new Script("vetoTimed()");

class Absent extends Error {}
class Acted extends Error {}

/** One run of one scenario in one world. */
export class Play {
  readonly hits = new Set<number>();
  readonly reads = new Set<string>();
  readonly #standIns: StandIns;
  readonly #modules = new Map<string, unknown>();
  readonly #made: unknown[] = [];
  #act: Value | undefined;
  #isInStep = false;
  #stepHits = new Set<number>();

  constructor(
    private readonly surroundings: Surroundings,
    private readonly patienceMs: number | undefined,
  ) {
    this.#standIns = new StandIns({ resolve: (value) => this.#resolve(value), observe: (value) => this.#see(value) });
  }

  hit(point: number): void {
    if (this.#act === undefined) this.#stepHits.add(point);
  }

  onAct(name: string, args: unknown[]): void {
    if (!this.#isInStep) return;
    this.#act ??= { kind: "list", text: name, items: args.map((arg) => this.#see(arg)) };
    throw new Acted();
  }

  async run(scenario: Scenario, loader: Loader, moves: Record<string, string>): Promise<Outcome> {
    const results: Result[] = [];
    const watched: { value: unknown; before: string }[][] = [];
    const isLoading = [...filesNamedIn(scenario)].some((path) => !loader.loaded.has(moves[path] ?? path));
    try {
      for (const path of filesNamedIn(scenario)) {
        const moved = moves[path] ?? path;
        if (loader.has(moved)) this.#modules.set(path, await loader.load(moved));
      }
    } catch (error) {
      results.push({ ending: "skipped", value: `it cannot be loaded: ${String(error).split("\n")[0]}`, calls: [] });
    }
    // A program may extend the prototypes as it loads.
    if (isLoading) keepPrototypes();
    for (const step of results.length > 0 ? [] : scenario) {
      const values: (typeof watched)[number] = [];
      const result = await this.#step(step, (value) =>
        values.push({ value, before: JSON.stringify(this.#see(value)) }),
      );
      results.push(result);
      watched.push(values);
      if (result.ending !== "skipped") for (const point of this.#stepHits) this.hits.add(point);
      if (!["returns", "throws"].includes(result.ending)) break;
    }
    const state = watched.map((values, index) => {
      const [made, result] = [this.#made[index], results[index]];
      const changed = ({ value, before }: (typeof values)[number]): Value => {
        const now = this.#see(value);
        return JSON.stringify(now) === before ? null : now;
      };
      const holdsState = isObject(made) && index < watched.length - 1 && isInstance(made);
      return [holdsState && result ? this.#see(made) : null, ...values.map(changed)];
    });
    // Looking at an object runs its getters.
    if (results.at(-1)?.ending === "returns") for (const point of this.#stepHits) this.hits.add(point);
    return { results, state, reads: [...this.reads].sort(), isRandom: this.surroundings.isRandom };
  }

  async #step(step: Step, watch: (arg: unknown) => void): Promise<Result> {
    this.#stepHits = new Set();
    const calls: Call[] = [];
    this.#standIns.calls = calls;
    const [ending, value] = await this.#attempt(step, watch);
    const atEnd = calls.map((call) => ({ ...call }));
    // What was not awaited runs on before the next step, and a callback may be called only now.
    if (ending !== "hangs" && this.#standIns.isInUse) await this.#waitUntil(() => false, MAX_TURNS.afterwards);
    this.#isInStep = false;
    const written = cleanPrototypes().map((name): Call => ({ name: SETS_PROTOTYPE, args: [name] }));
    const all = [...atEnd, ...calls.slice(atEnd.length), ...written];
    return this.#act === undefined ? { ending, value, calls: all } : { ending: "acts", value: this.#act, calls: all };
  }

  async #attempt(step: Step, watch: (arg: unknown) => void): Promise<[Result["ending"], Value]> {
    const index = this.#made.push(Absent) - 1;
    try {
      const args = step.args.map((arg) => this.#standIns.build(arg));
      for (const arg of args) watch(arg);
      this.#isInStep = true;
      const returned = this.#timed(() => this.#perform(step, args));
      const settled = isThenable(returned) ? await this.#settle(returned) : { value: returned };
      if (!settled) return ["skipped", "it never settles"];
      this.#made[index] = settled.value;
      return ["returns", this.#timed(() => this.#see(settled.value))];
    } catch (error) {
      if (error instanceof Absent) return ["absent", null];
      if (error instanceof Unbuildable) return ["skipped", "its arguments cannot be built again"];
      if (isObject(error) && Reflect.get(error, "code") === "ERR_SCRIPT_EXECUTION_TIMEOUT") return ["hangs", null];
      const isCrash = tagOf(error) === "Error" && CRASH.test((error as Error).message);
      return [isCrash ? "crashes" : "throws", this.#see(error)];
    }
  }

  #perform({ how, target, member }: Step, args: unknown[]): unknown {
    const owner = this.#resolve(target);
    if (member !== undefined && !(isObject(owner) && member in owner)) throw new Absent();
    const value: unknown = member === undefined ? owner : Reflect.get(owner as object, member);
    if (how === "get") return value;
    if (how === "list") return listMembers(value);
    if (typeof value !== "function") throw new Absent();
    return how === "new" ? Reflect.construct(value, args) : Reflect.apply(value, member && owner, args);
  }

  #resolve({ kind, text = "", keys = [] }: Tagged): unknown {
    if (kind === "made") {
      if (Number(text) >= this.#made.length || this.#made[Number(text)] === Absent) throw new Absent();
      return this.#made[Number(text)];
    }
    if (!this.#modules.has(text)) throw new Absent();
    let value = this.#modules.get(text);
    for (const key of keys) {
      if (!isObject(value) || !(String(key) in value)) throw new Absent();
      value = Reflect.get(value, String(key));
    }
    // A module that turns from CommonJS into ESM has as its default what it was before.
    const isNamespace = keys.length === 0 && isObject(value) && Reflect.get(value, "__esModule");
    const main: unknown = isNamespace && Reflect.get(value as object, "default");
    return typeof main === "function" && Object.keys(value as object).length === 1 ? main : value;
  }

  async #settle(promise: PromiseLike<unknown>): Promise<{ value: unknown } | undefined> {
    const settled: PromiseSettledResult<unknown>[] = [];
    void Promise.allSettled([promise]).then((results) => settled.push(...results));
    await this.#waitUntil(() => settled.length > 0, MAX_TURNS.settling);
    const [result] = settled;
    if (result?.status === "rejected") throw result.reason;
    return result;
  }

  /** Stand-ins answer only when nothing else can go on, which shows whether they are awaited. */
  async #waitUntil(isDone: () => boolean, turns: number): Promise<void> {
    for (let [turn, idle] = [0, 0]; turn < turns && idle < MAX_TURNS.idle; turn++) {
      await nextTurn();
      if (isDone()) return;
      if (this.#standIns.answerNext() || this.surroundings.fireTimer()) continue;
      if (!process.getActiveResourcesInfo().some((name) => /Req|Job/.test(name))) return;
      idle++;
      await new Promise((done) => realTimeout(done, idle * idle));
    }
  }

  #timed<Returned>(run: () => Returned): Returned {
    if (this.patienceMs === undefined) return run();
    Object.assign(globalThis, { vetoTimed: run });
    return timed.runInThisContext({ timeout: this.patienceMs, displayErrors: false });
  }

  #see(value: unknown): Value {
    return observe(value, this.#standIns.built);
  }
}

const nextTurn = (): Promise<void> => new Promise((done) => setImmediate(done));

/** A class has the methods of its instances too. */
function listMembers(value: unknown): string[] {
  if (!isObject(value)) return [];
  const prototype: unknown = typeof value === "function" ? value.prototype : undefined;
  return [...membersOf(value), ...(isObject(prototype) ? membersOf(prototype) : [])];
}

function filesNamedIn(scenario: Scenario): Set<string> {
  const pending: Value[] = scenario.flatMap(({ target, args }) => [target, ...args]);
  const files = new Set<string>();
  for (const value of pending) {
    if (value === null || typeof value !== "object") continue;
    if (value.kind === "export") files.add(value.text ?? "");
    pending.push(...(value.items ?? []));
  }
  return files;
}
