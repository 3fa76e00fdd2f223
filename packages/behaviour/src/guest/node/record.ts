import { FOLDER, type Recorded, type Step, type Tagged, type Value } from "../protocol.ts";
import {
  className,
  describe,
  holdersOf,
  isInstance,
  isObject,
  isPlain,
  isThenable,
  keyOfArguments,
  methodNames,
  type Special,
  tagOf,
} from "./describe.ts";

type Callable = (...args: unknown[]) => unknown;
type Watch = (path: string, names: string[], value: unknown) => unknown;

/** For each function: so many calls by tests, and so many by the program. For each stand-in: so many answers. */
const MAX = { outer: 2000, inner: 200, answers: 20, methods: 60 };

/** Runs inside the project's own test runner. The result wraps an export, so that its calls are written down. */
export function startRecording(fs: typeof import("node:fs"), root: string): Watch {
  const { appendFileSync } = fs;
  const file = `${root}/${FOLDER}/${process.pid}-${process.hrtime.bigint()}-${Math.random()}.out`;
  /** What the program exported or returned, and how deep in calls that was. */
  const known = new WeakMap<object, { value: Tagged; depth: number }>();
  const standIns = new WeakMap<object, { spy: Callable; id: string }>();
  const patched = new WeakSet<object>();
  const counts = new Map<string, number>();
  let [depth, ids, isDescribing] = [0, 0, false];

  function write(line: Recorded): void {
    try {
      appendFileSync(file, `${JSON.stringify(line)}\n`);
    } catch {
      // A test may have replaced the file system.
    }
  }

  function isWithin(limit: number, key: string): boolean {
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return (counts.get(key) ?? 0) <= limit;
  }

  const special: Special = (value, inner) => {
    if (known.has(value)) return known.get(value)?.value;
    if (typeof value === "function") return standInFor(value as Callable);
    if (tagOf(value) !== "Object") return undefined;
    if (isPlain(value) && !Object.values(value).some((member) => typeof member === "function")) return undefined;
    const methods = holdersOf(value).slice(1).flatMap(methodNames);
    if (methods.length > MAX.methods) return { kind: "unknown" };
    const keys = [...new Set([...Object.keys(value), ...methods])];
    const items = keys.map((key) => {
      const member: unknown = Reflect.get(value, key);
      const item = inner(member);
      const spy = isObject(member) && standIns.get(member)?.spy;
      if (spy) Reflect.defineProperty(value, key, { value: spy, configurable: true, writable: true });
      return item;
    });
    return { kind: "stub", text: isPlain(value) ? "" : className(value), keys, items };
  };

  /** What runs meanwhile, such as a getter, is the recorder's doing and not a test's. */
  function quietly<Result>(look: () => Result): Result {
    const was = isDescribing;
    isDescribing = true;
    try {
      return look();
    } finally {
      isDescribing = was;
    }
  }

  const written = (value: unknown): Value => quietly(() => describe(value, special));

  function standInFor(original: Callable): Tagged {
    const id = standIns.get(original)?.id ?? String(ids++);
    if (!standIns.has(original)) {
      const spy = new Proxy(original, { apply: (_, self, args) => answer(id, original, self, args) });
      for (const each of [original, spy]) standIns.set(each, { spy, id });
    }
    return { kind: "function", text: `${id}${tagOf(original) === "AsyncFunction" ? " async" : ""}` };
  }

  function answer(id: string, original: Callable, self: unknown, args: unknown[]): unknown {
    if (isDescribing || !isWithin(MAX.answers, id)) return Reflect.apply(original, self, args);
    const key = quietly(() => keyOfArguments(args));
    const note = (value: Value): void => write({ answer: id, key, value });
    try {
      const result = Reflect.apply(original, self, args);
      if (tagOf(result) !== "Promise") note(written(result));
      else {
        (result as Promise<unknown>).then(
          (value) => note({ kind: "promise", items: [written(value)] }),
          (error) => note({ kind: "promise", items: [{ kind: "failure", items: [written(error)] }] }),
        );
      }
      return result;
    } catch (error) {
      note({ kind: "failure", items: [written(error)] });
      throw error;
    }
  }

  function record(
    step: Omit<Step, "args">,
    label: string,
    args: unknown[],
    run: (args: unknown[]) => unknown,
  ): unknown {
    const isInner = depth > 0;
    const isWanted = !isDescribing && isWithin(isInner ? MAX.inner : MAX.outer, `${isInner} ${label}`);
    const call = ids++;
    if (isWanted) write({ call, step: { ...step, args: args.map(written) }, isInner });
    const outer = depth++;
    try {
      const result = run(args.map((arg) => (isObject(arg) && standIns.get(arg)?.spy) || arg));
      if (!isWanted) return result;
      const made: Tagged = { kind: "made", text: String(call) };
      if (tagOf(result) !== "Promise") return quietly(() => isThenable(result)) ? result : follow(result, made, outer);
      (result as Promise<unknown>).then(
        (value) => follow(value, made, outer),
        () => undefined,
      );
      return result;
    } finally {
      depth--;
    }
  }

  /** Records what is later done with a function or an object with methods. */
  function follow(value: unknown, name: Tagged, at: number): unknown {
    if (!isObject(value) || known.has(value) || standIns.has(value)) return value;
    const isFunction = typeof value === "function";
    const hasMethods = (): boolean => Object.values(value).some((member) => typeof member === "function");
    if (!isFunction && !isInstance(value) && !(isPlain(value) && quietly(hasMethods))) return value;
    known.set(value, { value: name, depth: at });
    for (const holder of holdersOf(value)) patchMethods(holder, value);
    if (!isFunction) return value;
    const label = name.kind === "made" ? `made ${value.name}` : JSON.stringify(name);
    const proxy: Callable = new Proxy(value as Callable, {
      apply: (original, self, args) =>
        record({ how: "call", target: name }, label, args, (given) => Reflect.apply(original, self, given)),
      construct(original, args, newTarget): object {
        if (newTarget !== proxy) return Reflect.construct(original, args, newTarget);
        return record({ how: "new", target: name }, label, args, (given) =>
          Reflect.construct(original, given),
        ) as object;
      },
    });
    known.set(proxy, { value: name, depth: at });
    // Static private fields are not seen through a proxy.
    return /\bstatic\s+(async\s+|get\s+)?#/.test(Function.prototype.toString.call(value)) ? value : proxy;
  }

  function patchMethods(holder: object, owner: object): void {
    if (patched.has(holder)) return;
    patched.add(holder);
    for (const member of methodNames(holder)) {
      const original: unknown = Object.getOwnPropertyDescriptor(holder, member)?.value;
      if (typeof original !== "function" || known.has(original) || member.startsWith("_")) continue;
      const label = `${className(owner)}.${member}`;
      const apply = (_: unknown, self: unknown, args: unknown[]): unknown => {
        const receiver = holder === owner ? known.get(owner) : isObject(self) && known.get(self);
        const run = (given: unknown[]): unknown => Reflect.apply(original, self, given);
        // What a call does to the object is done again when that call is replayed.
        if (!receiver || (receiver.value.kind === "made" && depth > receiver.depth)) return run(args);
        return record({ how: "call", target: receiver.value, member }, label, args, run);
      };
      Reflect.defineProperty(holder, member, { value: new Proxy(original, { apply }) });
    }
  }

  const watch: Watch = (path, names, value) => {
    if (names.length > 0 || !isObject(value)) return follow(value, { kind: "export", text: path, keys: names }, 0);
    for (const name of Object.keys(value)) {
      const member: unknown = Object.getOwnPropertyDescriptor(value, name)?.value;
      // In `module.exports.default = module.exports` the whole is one of its own members.
      if (isObject(member) && member !== value) Reflect.set(value, name, watch(path, [name], member));
    }
    return typeof value === "function" ? follow(value, { kind: "export", text: path, keys: [] }, 0) : value;
  };
  // Probes ask this, and stay silent.
  return Object.assign(watch, { isLooking: () => isDescribing });
}
